#include "db/client/router.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/model/cell_order.h"

namespace stoa {
namespace {

constexpr size_t kThreadCacheSlots = 16;
constexpr absl::Duration kLongestRest = absl::Seconds(1);

std::atomic<size_t> routers_made = 0;
std::atomic<uint64_t> lists_made = 0;

}  // namespace

const Route& RouteList::Holding(absl::string_view row) const {
  return *std::partition_point(
      routes.begin(), routes.end() - 1, [row](const Route& route) {
        return CompareBytes(route.range.stop, row) <= 0;
      });
}

const Route& RouteList::Before(absl::string_view stop) const {
  if (stop.empty()) return routes.back();
  return *std::partition_point(
      routes.begin(), routes.end() - 1,
      [stop](const Route& route) { return route.range.stop < stop; });
}

Router::Router(std::string table, Locator& locator, ThreadPool& pool)
    : table_(std::move(table)),
      locator_(locator),
      pool_(pool),
      thread_cache_slot_(routers_made++ % kThreadCacheSlots) {}

const RouteList* Router::Current() {
  thread_local std::array<std::shared_ptr<const RouteList>, kThreadCacheSlots>
      cache;
  std::shared_ptr<const RouteList>& cached = cache[thread_cache_slot_];
  if (cached == nullptr || cached->version != version_) [[unlikely]] {
    const MutexLock lock(mu_);
    cached = routes_;
  }
  return cached.get();
}

void Router::Install(std::vector<Route> routes) {
  auto list = std::make_shared<const RouteList>(
      RouteList{++lists_made, std::move(routes)});
  const MutexLock lock(mu_);
  version_ = list->version;
  routes_ = std::move(list);
}

void Router::Submit(Call& call) {
  const MutexLock lock(mu_);
  waiting_.push_back(&call);
  if (waiting_.size() == 1) pool_.Run([this] { Relocate(); });
}

struct Router::Renewal final : Call {
  explicit Renewal(Router& renewed) : router(renewed) {}

  void Finish() override {
    // A table with many regions is renewed less often.
    const absl::Duration now = Uptime();
    const absl::Duration rest = std::min(20 * (now - start), kLongestRest);
    router.renewed_at_ = absl::ToInt64Nanoseconds(now + rest);
    delete this;
  }

  Router& router;
  const absl::Duration start = Uptime();
};

void Router::RenewIfOlderThan(absl::Duration age) {
  int64_t last = renewed_at_;
  if (absl::ToInt64Nanoseconds(Uptime() - age) > last &&
      renewed_at_.compare_exchange_strong(
          last, std::numeric_limits<int64_t>::max())) {
    Submit(*new Renewal(*this));
  }
}

void Router::Relocate() {
  std::vector<Call*> answered;
  {
    const MutexLock lock(mu_);
    answered = waiting_;
  }
  absl::StatusOr<std::vector<Route>> routes = locator_.Locate(table_);
  const absl::Status status = routes.status();
  if (status.ok()) Install(*std::move(routes));
  {
    // New routes are worth trying for every call. A failure is too old for
    // those that came meanwhile: the table may have been created since.
    const MutexLock lock(mu_);
    if (status.ok()) answered = waiting_;
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(answered));
    if (!waiting_.empty()) pool_.Run([this] { Relocate(); });
  }
  const Cork cork;
  for (Call* const call : answered) {
    call->reply.status = status;
    if (absl::IsUnavailable(status)) call->reply.outcome = Outcome::kNotSent;
    call->Finish();
  }
}

}  // namespace stoa
