#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "adaggregator/report/calendar.h"
#include "apps/sink/progress.h"

namespace stoa::ads {

// How far a data set's counts can be relied on. Events come in any order of
// time, so this holds for all campaigns and hours alike.
struct Completeness {
  enum class State : uint8_t {
    kComplete,
    kBehind,      // Records wait in Kafka.
    kIncomplete,  // There are gaps, which waiting may not close.
  };

  static Completeness Of(const apps::sink::Progress& progress);

  State state() const;
  // "complete", "behind" or "incomplete".
  absl::string_view StateName() const;
  // All of the fields in one sentence, safe for a terminal.
  std::string Summary(const Calendar& calendar) const;

  std::vector<std::string> gaps;  // The first few, and how many more there are.
  int64_t lag = 0;                // Offsets that were waiting at `as_of`.
  // Every partition was looked at then or later. Files have no such time.
  std::optional<int64_t> as_of;
  std::optional<int64_t> newest_event;
  int64_t rejected = 0;
};

}  // namespace stoa::ads
