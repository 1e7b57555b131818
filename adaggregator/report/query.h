#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/report/calendar.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

inline constexpr int kMaxTop = 10'000;

enum class Rank : uint8_t { kImpressions, kClicks };

// What a person asks for, through any front.
struct ReportRequest {
  // At most one of these three. With none, each campaign has its own rows.
  std::optional<std::string> campaign;
  bool sum = false;        // Adds all campaigns up.
  std::optional<int> top;  // The totals of this many, by `rank`.
  Rank rank = Rank::kImpressions;

  std::optional<Step> by;  // The default is kHour, or kTotal with `top`.
  std::optional<std::string> from;
  std::optional<std::string> to;
  // Without one, times are in UTC, also where hours start at half past.
  std::optional<std::string> time_zone;

  // What messages put before the names of these fields, such as "--".
  absl::string_view name_prefix;
};

// A request that has been checked.
struct Query {
  // INVALID_ARGUMENT, with the cause and the remedy.
  static absl::StatusOr<Query> Create(const Tables& tables,
                                      const ReportRequest& request);

  bool bounded() const { return from && to; }
  Span span() const { return {from.value_or(0), to.value_or(kEndOfTime)}; }
  // The same, but an open end gives way to that of `data`.
  Span Narrow(Span data) const;
  // INVALID_ARGUMENT if the zone cuts through the data set's hours in `span`.
  // Create has done this if the query is bounded.
  absl::Status CheckZone(Span span) const;

  std::optional<std::string> campaign;
  bool sum = false;
  std::optional<int> top;
  Rank rank = Rank::kImpressions;
  Step by = Step::kHour;
  std::optional<int64_t> from;
  std::optional<int64_t> to;

  std::optional<std::string> time_zone;
  int64_t hour_offset = 0;
  Calendar calendar;
};

// A time zone in which hours that have this offset are whole.
std::string ZoneThatFits(int64_t hour_offset);

}  // namespace stoa::ads
