#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "adaggregator/events/time_parser.h"

namespace stoa::ads {

// What one row of a report covers.
enum class Step : uint8_t { kHour, kDay, kTotal };

// Seconds since 1970, from `from` up to, but not including, `to`.
struct Span {
  int64_t from = 0;
  int64_t to = kEndOfTime;
};

// A data set's hours, as the clocks of one time zone show them.
class Calendar {
 public:
  // The hours start `hour_offset` seconds after those of UTC.
  Calendar() = default;
  Calendar(absl::TimeZone zone, int64_t hour_offset)
      : zone_(zone), hour_offset_(hour_offset) {}

  const absl::TimeZone& zone() const { return zone_; }

  // Its first instant, also where the clocks skip or repeat midnight.
  int64_t StartOf(absl::CivilDay day) const;
  Span PeriodOf(int64_t hour, Step step) const;

  // The first time in `span` at which the zone's hours or days start inside
  // the data set's hours, whose counts cannot be divided.
  std::optional<int64_t> FirstCut(Span span) const;

  // 2019-11-24T00:00:00Z in UTC, and 2019-11-24T01:00:00+01:00 elsewhere.
  std::string TimeText(int64_t time) const;
  // The same for an hour, 2019-11-24 for a day, and nothing for a total.
  void AppendLabel(int64_t start, Step step, std::string& text) const;

 private:
  absl::CivilDay DayOf(int64_t time) const;

  absl::TimeZone zone_;
  int64_t hour_offset_ = 0;
};

}  // namespace stoa::ads
