#include "db/client/locator.h"

#include <memory>
#include <utility>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/base/mutex.h"
#include "db/catalog/locate.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::Duration kMetaTimeout = absl::Seconds(10);
constexpr absl::Duration kStopCheckPeriod = absl::Milliseconds(20);

// Shared by the waiter and the service, either of which may leave first.
struct MetaCall final : Call {
  void Finish() override {
    const std::shared_ptr<MetaCall> keep = std::move(held_by_service);
    const MutexLock lock(mu);
    finished = true;
    changed.NotifyOne();
  }

  bool AwaitFinish(absl::Duration limit) {
    const MutexLock lock(mu);
    if (!finished) changed.WaitFor(mu, limit);
    return finished;
  }

  std::shared_ptr<MetaCall> held_by_service;
  Mutex mu;
  CondVar changed;
  bool finished ABSL_GUARDED_BY(mu) = false;
};

}  // namespace

absl::StatusOr<std::vector<Route>> Locator::Locate(absl::string_view table) {
  STOA_ASSIGN_OR_RETURN(std::vector<RegionLocation> locations,
                        LocateRegions(*this, table));
  std::vector<Route> routes;
  routes.reserve(locations.size());
  const auto server_at = [this](const std::string& address) {
    return address.empty() ? &NoServer() : &transport_.Server(address);
  };
  for (RegionLocation& location : locations) {
    routes.push_back(
        {location.id, std::move(location.range), server_at(location.address)});
    for (const std::string& address : location.secondaries) {
      routes.back().secondaries.push_back(server_at(address));
    }
  }
  return routes;
}

void Locator::Submit(Call& call) {
  const auto sent = std::make_shared<MetaCall>();
  sent->held_by_service = sent;
  sent->region = call.region;
  sent->request = call.request;
  const absl::Duration deadline = Uptime() + kMetaTimeout;
  transport_.MetaServer().Submit(*sent);
  Cork::Release();

  bool finished = false;
  while (!finished && !stopping_ && Uptime() < deadline) {
    finished = sent->AwaitFinish(kStopCheckPeriod);
  }
  if (finished) {
    call.reply = std::move(sent->reply);
  } else {
    call.reply.outcome = Outcome::kLost;
    call.reply.status =
        absl::UnavailableError("the meta server does not answer");
  }
  call.Finish();
}

}  // namespace stoa
