#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adaggregator/report/calendar.h"
#include "stoa/table.h"

// Reads the table of hours, a campaign at a time.
namespace stoa::ads {

struct Counts {
  // Clicks for each impression; nullopt if there are no impressions.
  std::optional<double> ClickRate() const;
  Counts& operator+=(const Counts& other);

  int64_t impressions = 0;
  int64_t clicks = 0;
};

struct HourCounts {
  int64_t start = 0;
  Counts counts;
};

struct Series {
  std::string campaign;
  std::vector<HourCounts> hours;  // Those that have events, in order.
};

absl::StatusOr<Series> ReadSeries(const Table& hours, Span span,
                                  std::string campaign);

// Each campaign that has events in a span, in the order of their keys.
class SeriesScan {
 public:
  SeriesScan(Table hours, Span span);

  // Returns nullopt after the last.
  absl::StatusOr<std::optional<Series>> Next();

 private:
  void Seek(std::string key);

  Table hours_;
  Span span_;
  std::optional<RowStream> rows_;  // Stands on the first row not yet used.
};

// The same in the order of their names, which differs: as keys, "10_" comes
// before "1_". It holds `window_bytes` and one campaign.
class SortedSeriesScan {
 public:
  SortedSeriesScan(Table hours, Span span, size_t window_bytes = 4 << 20);

  absl::StatusOr<std::optional<Series>> Next();
  // Some of those that come next, last first; a few may turn out to be empty.
  const std::vector<Series>& upcoming() const { return window_; }

 private:
  absl::Status FillWindow();

  Table hours_;
  Span span_;
  size_t window_bytes_;
  SeriesScan scan_;
  bool scan_ended_ = false;
  std::vector<Series> window_;  // One with no hours is still to be read.
  std::string last_name_;       // The greatest that has been in the window.
};

// The campaign of a row of the table of hours, as a view into the row.
absl::StatusOr<absl::string_view> CampaignOf(const absl::StatusOr<Row>& row);
// Where the next campaign's rows may start.
std::string KeyAfterHoursOf(absl::string_view campaign);

}  // namespace stoa::ads
