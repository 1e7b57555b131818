#include "db/protocol/data_service.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/cork.h"
#include "db/base/latch.h"

namespace stoa {

DataService& NoServer() {
  static constinit struct Offline final : DataService {
    void Submit(Call& call) override {
      call.reply.outcome = Outcome::kNotServing;
      call.reply.status = absl::UnavailableError(
          call.region == kMetaRegion ? "no region server has the meta table"
          : ReplicaOf(call.region) == 0
              ? absl::StrCat("region ", call.region, " is offline")
              : absl::StrCat("replica ", ReplicaOf(call.region), " of region ",
                             PrimaryOf(call.region), " has no server"));
      call.Finish();
    }
  } offline;
  return offline;
}

Reply CallAndWait(DataService& service, RegionId region, Request request) {
  struct WaitedCall final : Call {
    void Finish() override { done.CountDown(); }
    Latch done;
  } call;
  call.region = region;
  call.request = std::move(request);
  call.sender_waits = true;
  service.Submit(call);
  Cork::Release();
  call.done.Wait();
  return std::move(call.reply);
}

}  // namespace stoa
