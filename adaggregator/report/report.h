#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adaggregator/events/time_parser.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

struct ReportQuery {
  std::optional<std::string> campaign;
  // The hours that start in [from, to), in seconds since 1970.
  int64_t from = 0;
  int64_t to = kEndOfTime;
};

struct HourCounts {
  // Clicks for each impression; nullopt if there are no impressions.
  std::optional<double> ClickRate() const;

  int64_t hour = 0;
  int64_t impressions = 0;
  int64_t clicks = 0;
};

struct CampaignCounts {
  std::string campaign;
  std::vector<HourCounts> hours;  // Those that have events, in order.
};

struct Report {
  std::vector<CampaignCounts> campaigns;  // Sorted by name.
  // For each source that lost events before they were counted, a sentence.
  std::vector<std::string> gaps;
};

absl::StatusOr<Report> ReadReport(const Tables& tables,
                                  const ReportQuery& query);

}  // namespace stoa::ads
