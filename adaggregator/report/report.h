#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/report/completeness.h"
#include "adaggregator/report/query.h"
#include "adaggregator/report/series.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

struct ReportRow {
  absl::string_view campaign;  // Empty in a sum. Valid until the next row.
  int64_t start = 0;           // Of the hour or day.
  Counts counts;
};

// The rows of a report, read as they are asked for, by one thread at a time.
// They come by campaign and time, or by rank. One campaign, or a sum, has a row
// for each hour or day of the range, also an empty one. Memory does not grow
// with the number of campaigns.
class Report {
 public:
  // A request that is refused is refused here, before the first row.
  static absl::StatusOr<Report> Start(const Tables& tables,
                                      const ReportRequest& request);

  const Query& query() const { return query_; }
  // Taken before the counts, which therefore have at least what it says.
  const Completeness& completeness() const { return completeness_; }
  bool has_events() const { return has_events_; }
  // Names some of the campaigns to come: all of them, unless there are many.
  void Preview(absl::FunctionRef<void(absl::string_view)> use) const;

  // Returns nullopt after the last.
  absl::StatusOr<std::optional<ReportRow>> Next();
  // Of the rows so far.
  const Counts& total() const { return total_; }

 private:
  Report(Query query, Completeness completeness)
      : query_(std::move(query)), completeness_(std::move(completeness)) {}

  absl::Status ReadOne(const Table& hours);
  absl::Status ReadMany(const Table& hours);
  absl::StatusOr<bool> NextSeries();

  Query query_;
  Completeness completeness_;
  bool has_events_ = false;
  Counts total_;

  Series series_;
  size_t next_hour_ = 0;    // In `series_`.
  Span unfilled_ = {0, 0};  // Gets rows, whether or not it has events.
  // The series that follow come from one of these.
  std::vector<Series> ranked_;  // Last first.
  std::optional<SortedSeriesScan> scan_;
};

}  // namespace stoa::ads
