#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace stoa::ads {

inline constexpr int64_t kHourSeconds = 3600;
// Times lie from 1970 up to, but not including, this one: the year 2100.
inline constexpr int64_t kEndOfTime = 4'102'444'800;

// Such as 2019-11-24T00:00:00Z.
std::string FormatTime(int64_t seconds);

// Reads Europe/Berlin, UTC, +05:30 or UTC+5:30. An error names `option`.
absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name,
                                        absl::string_view option);

struct TimeOptions {
  std::string format;        // strptime's, with %f. Empty: any usual spelling.
  std::string zone = "UTC";  // Of times that name none.
  bool allow_date_alone = false;  // In the usual spellings; it means midnight.
};

// Reads times, and refuses each that could mean more than one instant.
class TimeParser {
 public:
  static absl::StatusOr<TimeParser> Create(TimeOptions options);

  // Whole seconds since 1970. An error continues a sentence about the text,
  // such as "has no time of day". With no format, a number that would be over a
  // year after `written_by` is refused; InfiniteFuture means that is unknown.
  absl::StatusOr<int64_t> Parse(absl::string_view text,
                                absl::Time written_by = absl::Now()) const;
  const absl::TimeZone& zone() const { return zone_; }

 private:
  TimeParser(TimeOptions options, absl::TimeZone zone);

  absl::StatusOr<int64_t> ParseUnchecked(absl::string_view text,
                                         absl::Time written_by) const;

  TimeOptions options_;
  absl::TimeZone zone_;
};

}  // namespace stoa::ads
