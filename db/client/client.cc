#include "db/client/client.h"

#include <utility>
#include <vector>

#include "db/base/cork.h"
#include "db/base/retries.h"
#include "db/model/table_name.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// They start on demand. Several may be waiting for meta, one for each table.
constexpr int kMaxThreads = 64;

}  // namespace

Client::Client(std::shared_ptr<Transport> transport)
    : transport_(std::move(transport)),
      call_ids_(transport_->CanLoseReplies() ? std::make_unique<CallIds>()
                                             : nullptr),
      locator_(*transport_),
      pool_("stoa-client", kMaxThreads),
      timer_(pool_),
      watchdog_(timer_) {}

Client::~Client() {
  Cork::Release();
  users_.CountDown();
  users_.Wait();
  timer_.Stop();
  locator_.Stop();
  pool_.Shutdown();
}

absl::StatusOr<Router*> Client::FindTable(absl::string_view name) {
  STOA_ASSIGN_OR_RETURN(const std::string table, CanonicalTableName(name));
  Retries retries(CallOptions().timeout);
  absl::StatusOr<std::vector<Route>> routes = locator_.Locate(table);
  while (absl::IsUnavailable(routes.status()) && retries.Pause()) {
    routes = locator_.Locate(table);
  }
  const bool disabled = absl::IsFailedPrecondition(routes.status());
  if (!routes.ok() && !disabled) return routes.status();

  const MutexLock lock(mu_);
  Router& router =
      routers_.try_emplace(table, table, locator_, pool_).first->second;
  if (routes.ok()) router.Install(*std::move(routes));
  return &router;
}

}  // namespace stoa
