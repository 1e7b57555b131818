#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include "db/client/call_window.h"
#include "db/client/callback_scope.h"
#include "db/client/page_fetcher.h"
#include "db/client/request_checks.h"
#include "stoa/status.h"
#include "stoa/table.h"

namespace stoa {
namespace {

constexpr int kRegionsInParallel = 32;

// Cuts the plan's range at region boundaries, in scan order. Stale routes cost
// only parallelism, since a PageFetcher crosses regions by itself.
std::vector<KeyRange> CutByRegion(const ScanPlan& plan, Router& router) {
  const RouteList* const routes = router.Current();
  if (routes == nullptr) return {plan.range};
  std::vector<KeyRange> ranges;
  for (const Route& route : routes->routes) {
    KeyRange range = plan.range.Intersect(route.range);
    if (!range.empty()) ranges.push_back(std::move(range));
  }
  if (plan.direction == Direction::kReverse) std::ranges::reverse(ranges);
  return ranges;
}

// Sums one range, fetching each page when the last one arrives.
class Part {
 public:
  Part(const Destination& table, const ScanPlan& plan, absl::Duration timeout,
       CallWindow& window, std::atomic<bool>& rest_is_moot)
      : fetcher_(table, plan, timeout),
        window_(window),
        rest_is_moot_(rest_is_moot) {
    window_.Enter(slot_);
    Continue();
  }

  // These are valid once the part has left the window.
  const absl::Status& status() const { return status_; }
  const Totals& totals() const { return totals_; }
  bool cut_short() const { return cut_short_; }

 private:
  void Continue() {
    if (fetcher_.finished()) {
      if (cut_short_ || !status_.ok()) rest_is_moot_ = true;
      window_.Leave(slot_);
      return;
    }
    fetcher_.Fetch(Mode::kAsync, [this](const absl::StatusOr<Page>& page) {
      status_ = page.status();
      if (page.ok()) {
        totals_ += page->totals;
        cut_short_ = page->cut_short;
      }
      Continue();
    });
  }

  PageFetcher fetcher_;
  CallWindow& window_;
  CallWindow::Slot slot_;
  std::atomic<bool>& rest_is_moot_;
  absl::Status status_;
  Totals totals_;
  bool cut_short_ = false;
};

}  // namespace

absl::StatusOr<Totals> Table::Aggregate(AggregateKind kind, ScanSpec spec,
                                        CallOptions options) const {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  STOA_RETURN_IF_ERROR(CheckScan(spec, options));
  if (spec.limit != 0) {
    return absl::InvalidArgumentError(
        "an aggregate takes no row limit; bound its range instead");
  }
  ScanPlan plan = PlanScan(std::move(spec));
  plan.aggregate = kind;
  plan.split_rows = false;

  CallWindow window(kRegionsInParallel);
  std::atomic<bool> rest_is_moot = false;
  std::deque<Part> parts;
  for (KeyRange& range : CutByRegion(plan, impl_->router)) {
    if (rest_is_moot) break;
    plan.range = std::move(range);
    parts.emplace_back(*impl_, plan, options.timeout, window, rest_is_moot);
  }
  window.Drain();

  // A filter that ends the scan in one region voids the regions after it.
  Totals totals;
  for (const Part& part : parts) {
    STOA_RETURN_IF_ERROR(part.status());
    totals += part.totals();
    if (part.cut_short()) break;
  }
  return totals;
}

}  // namespace stoa
