#include "db/client/page_fetcher.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "db/base/clock.h"

namespace stoa {
namespace {

// Pages grow, so that a reader who stops early wastes little.
constexpr int64_t kFirstPageBytes = 64 << 10;
constexpr int64_t kPageGrowth = 4;
constexpr int64_t kLargestPageBytes = 1 << 20;

// Nobody waits for it: if it is lost, the scanner's lease does its work.
struct CloseCall final : Call {
  void Finish() override { delete this; }
};

}  // namespace

ScanPlan PlanScan(ScanSpec spec) {
  KeyRange range{std::move(spec.start), std::move(spec.stop)};
  if (!spec.prefix.empty()) {
    range = range.Intersect({spec.prefix, PrefixEnd(spec.prefix)});
  }
  return {
      .range = std::move(range),
      .direction = spec.reverse ? Direction::kReverse : Direction::kForward,
      .cells = {std::move(spec.columns), spec.versions, spec.time,
                std::move(spec.filter)},
      .raw = spec.raw,
      .row_limit = spec.limit,
      .split_rows = spec.cells_per_piece > 0,
  };
}

class PageFetcher::PageCall final : public RetryingCall {
 public:
  PageCall(PageFetcher& fetcher, Mode mode, Done done)
      : RetryingCall(fetcher.table_, mode, Uptime() + fetcher.timeout_),
        fetcher_(fetcher),
        done_(std::move(done)) {}

 private:
  const Route& Aim(const RouteList& routes) override {
    return fetcher_.Aim(routes, request.emplace<ScanRequest>());
  }

  void OnSetback(Outcome outcome) override {
    if (outcome == Outcome::kLost) fetcher_.CloseRemote();
    if (outcome == Outcome::kNotServing) fetcher_.remote_.scanner = 0;
  }

  bool Wanted() const override { return !fetcher_.cancelled_; }

  void Deliver(Reply& result) override {
    std::exchange(done_, nullptr)(fetcher_.Absorb(result));
  }

  PageFetcher& fetcher_;
  Done done_;
};

PageFetcher::PageFetcher(const Destination& table, ScanPlan plan,
                         absl::Duration timeout)
    : table_(table),
      timeout_(timeout),
      left_(std::move(plan)),
      // A reader who names a limit means to read that far.
      page_bytes_(left_.row_limit > 0 ? kLargestPageBytes : kFirstPageBytes),
      finished_(left_.range.empty()) {}

void PageFetcher::Fetch(Mode mode, Done done) {
  (new PageCall(*this, mode, std::move(done)))->Start();
}

const Route& PageFetcher::Aim(const RouteList& routes, ScanRequest& request) {
  const Route& route = forward() ? routes.Holding(left_.range.start)
                                 : routes.Before(left_.range.stop);
  if (route.region != remote_.region || route.server != remote_.server) {
    CloseRemote();
  }
  if (remote_.scanner == 0) {
    remote_ = {route.server, route.region};
    if (std::exchange(stalled_, false)) ++left_.restarts;
    request.plan = PlanFor(route);
  }
  request.scanner = remote_.scanner;
  request.page = remote_.next_page;
  request.page_bytes = page_bytes_;
  return route;
}

ScanPlan PageFetcher::PlanFor(const Route& route) {
  ScanPlan plan = left_;
  plan.range = left_.range.Intersect(route.range);
  if (forward() && plan.range.stop != left_.range.stop) {
    remote_.boundary = plan.range.stop;
  } else if (!forward() && plan.range.start != left_.range.start) {
    remote_.boundary = plan.range.start;
  }
  if (plan.row_limit > 0) {
    // The server counts a resumed row if more of it is left. If none is, it
    // sends a row too many, which TrackRows drops.
    plan.row_limit -= rows_begun_;
    if (!plan.resume_after.empty()) ++plan.row_limit;
  }
  return plan;
}

absl::StatusOr<Page> PageFetcher::Absorb(Reply& reply) {
  if (!reply.status.ok()) {
    finished_ = true;
    CloseRemote();
    return reply.status;
  }
  const ScanProgress& progress = reply.progress;
  Page page{.cells = std::move(reply.cells),
            .cut_short = progress.state == ScanProgress::State::kScanDone,
            .metrics = progress.metrics,
            .totals = progress.totals};
  // A region counts once, however many scanners it took.
  if (std::exchange(counted_region_, remote_.region) == remote_.region) {
    page.metrics.regions = 0;
  }
  stalled_ = progress.state == ScanProgress::State::kMore &&
             page.cells.empty() &&
             NearEnd(reply.progress.remaining) == NearEnd(left_.range);
  if (!stalled_) left_.restarts = 0;
  Advance(reply);
  if (left_.split_rows || (left_.row_limit > 0 && !finished_)) {
    TrackRows(page,
              progress.state == ScanProgress::State::kMore && progress.mid_row);
  }
  if (finished_) CloseRemote();
  page_bytes_ = std::min(page_bytes_ * kPageGrowth, kLargestPageBytes);
  return page;
}

void PageFetcher::Advance(Reply& reply) {
  ScanProgress& progress = reply.progress;
  if (progress.state == ScanProgress::State::kMore) {
    remote_.scanner = reply.scanner;
    ++remote_.next_page;
    NearEnd(left_.range) = std::move(NearEnd(progress.remaining));
    finished_ = left_.range.empty();
  } else {
    remote_.scanner = 0;
    finished_ = progress.state == ScanProgress::State::kScanDone ||
                remote_.boundary.empty();
    NearEnd(left_.range) = std::move(remote_.boundary);
  }
}

// Applies the limit, and notes where to resume within a row.
void PageFetcher::TrackRows(Page& page, bool server_mid_row) {
  const int64_t limit = left_.row_limit > 0
                            ? left_.row_limit
                            : std::numeric_limits<int64_t>::max();
  std::optional<CellKey> last;
  if (!left_.resume_after.empty()) last = CellKey(left_.resume_after);
  const CellBlock cells(page.cells);
  for (auto next = cells.begin(); next != cells.end(); ++next) {
    const CellKey key = (*next).key();
    if (!last || key.row() != last->row()) {
      if (rows_begun_ == limit) {
        page.cells.resize(next.position() - page.cells.data());
        last.reset();
        break;
      }
      ++rows_begun_;
    }
    last = key;
  }
  page.mid_row = server_mid_row && last && left_.range.Contains(last->row());
  left_.resume_after = std::string(page.mid_row ? last->bytes() : "");
  if (rows_begun_ == limit && !page.mid_row) finished_ = true;
}

void PageFetcher::CloseRemote() {
  if (remote_.scanner == 0) return;
  auto* const call = new CloseCall;
  call->region = remote_.region;
  call->request =
      ScanRequest{.scanner = std::exchange(remote_.scanner, 0), .close = true};
  remote_.server->Submit(*call);
}

}  // namespace stoa
