#include "db/protocol/data_service.h"

#include <utility>

#include "db/base/cork.h"
#include "db/base/latch.h"

namespace stoa {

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
