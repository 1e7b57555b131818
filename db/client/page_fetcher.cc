#include "db/client/page_fetcher.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "db/base/clock.h"
#include "db/client/close_scanner.h"

namespace stoa {
namespace {

// Pages grow, so that a reader who stops early wastes little.
constexpr int64_t kFirstPageBytes = 64 << 10;
constexpr int64_t kPageGrowth = 4;
constexpr int64_t kLargestPageBytes = 1 << 20;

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
        done_(std::move(done)) {
    if (fetcher.timeline_) hedge_.emplace(fetcher.table_, *fetcher.timeline_);
  }

 private:
  const Route& Aim(const RouteList& routes) override {
    auto& scan = request.emplace<ScanRequest>();
    return hedge_ ? fetcher_.Aim(routes, scan, *hedge_)
                  : fetcher_.Aim(routes, scan);
  }

  void OnSetback(Outcome outcome) override {
    if (outcome == Outcome::kLost) fetcher_.CloseRemote();
    if (outcome == Outcome::kNotServing) fetcher_.remote_.scanner = 0;
  }

  bool Wanted() const override { return !fetcher_.cancelled_; }

  void Deliver(Reply& result) override {
    if (hedge_) {
      hedge_->End();
      if (result.status.ok()) fetcher_.Follow(*hedge_);
    }
    std::exchange(done_, nullptr)(fetcher_.Absorb(result));
  }

  PageFetcher& fetcher_;
  Done done_;
  std::optional<Hedge> hedge_;
};

PageFetcher::PageFetcher(const Destination& table, ScanPlan plan,
                         absl::Duration timeout,
                         std::optional<TimelineOptions> timeline)
    : table_(table),
      timeout_(timeout),
      timeline_(timeline),
      left_(std::move(plan)),
      // A reader who names a limit means to read that far.
      page_bytes_(left_.row_limit > 0 ? kLargestPageBytes : kFirstPageBytes),
      finished_(left_.range.empty()) {}

void PageFetcher::Fetch(Mode mode, Done done) {
  (new PageCall(*this, mode, std::move(done)))->Start();
}

const Route& PageFetcher::Aim(const RouteList& routes, ScanRequest& request) {
  const Route& route = NextRoute(routes);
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

const Route& PageFetcher::Aim(const RouteList& routes, ScanRequest& request,
                              Hedge& hedge) {
  const Route& route = NextRoute(routes);
  const Route& stand_in = hedge.Over(route);
  if (route.region != PrimaryOf(remote_.region)) CloseRemote();
  if (remote_.scanner == 0) {
    remote_ = {};
    if (std::exchange(stalled_, false)) ++left_.restarts;
  } else {
    hedge.Continue({remote_.server, remote_.region},
                   {.scanner = remote_.scanner,
                    .page = remote_.next_page,
                    .page_bytes = page_bytes_});
  }
  request = {.plan = PlanFor(route), .page_bytes = page_bytes_};
  return stand_in;
}

// Goes on with the replica that has answered.
void PageFetcher::Follow(const Hedge& hedge) {
  if (hedge.continued()) return;
  CloseRemote();
  remote_.server = hedge.winner().server;
  remote_.region = hedge.winner().id;
  remote_.next_page = 0;
}

const Route& PageFetcher::NextRoute(const RouteList& routes) const {
  return forward() ? routes.Holding(left_.range.start)
                   : routes.Before(left_.range.stop);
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
            .totals = progress.totals,
            .staleness = reply.staleness};
  // A region counts once, however many scanners it took.
  const RegionId region = PrimaryOf(remote_.region);
  if (std::exchange(counted_region_, region) == region) {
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
  CloseScanner(*remote_.server, remote_.region,
               std::exchange(remote_.scanner, 0));
}

}  // namespace stoa
