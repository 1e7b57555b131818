#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "db/client/client.h"
#include "db/client/hedge.h"
#include "db/client/retrying_call.h"
#include "db/model/requests.h"

namespace stoa {

// The plan of a whole scan, whose range may span regions or be empty.
ScanPlan PlanScan(ScanSpec spec);

struct Page {
  std::string cells;  // The bytes of a CellBlock; perhaps none.
  // The last row delivered so far may go on in the next page.
  bool mid_row = false;
  // A filter or the limit has ended the scan before the end of its range.
  bool cut_short = false;
  ScanMetrics metrics;
  Totals totals;
  std::optional<absl::Duration> staleness;
};

// Fetches the pages of a scan, region after region. It always knows what is
// left to read, so it can replace a server's scanner at any time. One Fetch at
// a time, and only Cancel may run beside that.
class PageFetcher {
 public:
  using Done = absl::AnyInvocable<void(absl::StatusOr<Page>)>;

  PageFetcher(const Destination& table, ScanPlan plan, absl::Duration timeout,
              std::optional<TimelineOptions> timeline = std::nullopt);
  // The client must still be open.
  ~PageFetcher() { CloseRemote(); }

  // True after the last page, or an error.
  bool finished() const { return finished_; }

  // The fetcher must last until `done` is called.
  void Fetch(Mode mode, Done done);

  // The fetch in flight is not retried any more.
  void Cancel() { cancelled_ = true; }

 private:
  class PageCall;

  // The region being read, and the scanner that its server keeps for us.
  struct Remote {
    DataService* server = nullptr;
    RegionId region = 0;
    uint64_t scanner = 0;  // 0 if there is none.
    uint64_t next_page = 0;
    // Where the next region takes over; empty if the scan ends in this one.
    std::string boundary;
  };

  bool forward() const { return left_.direction == Direction::kForward; }
  // The bound of `range` at which reading begins.
  std::string& NearEnd(KeyRange& range) const {
    return forward() ? range.start : range.stop;
  }

  const Route& Aim(const RouteList& routes, ScanRequest& request);
  // The same for a timeline scan, whose page may come from any replica.
  const Route& Aim(const RouteList& routes, ScanRequest& request, Hedge& hedge);
  void Follow(const Hedge& hedge);
  const Route& NextRoute(const RouteList& routes) const;
  ScanPlan PlanFor(const Route& route);
  absl::StatusOr<Page> Absorb(Reply& reply);
  void Advance(Reply& reply);
  void TrackRows(Page& page, bool server_mid_row);
  void CloseRemote();

  const Destination table_;
  const absl::Duration timeout_;
  const std::optional<TimelineOptions> timeline_;
  // What is left. Its `row_limit` is that of the whole scan.
  ScanPlan left_;
  int64_t rows_begun_ = 0;
  int64_t page_bytes_;
  Remote remote_;
  RegionId counted_region_ = 0;
  bool stalled_ = false;  // The last page took the scan no further.
  bool finished_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace stoa
