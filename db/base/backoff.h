#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/hash/hash.h"
#include "absl/time/time.h"

namespace stoa {

// The pauses between the attempts of one call. From a millisecond, every second
// one doubles, so a call comes back soon after a brief outage. They vary by a
// quarter so that calls that failed together spread out.
class Backoff {
 public:
  // An overloaded server soon has room again, and should not then sit idle.
  static constexpr absl::Duration kLongestWhenBusy = absl::Milliseconds(50);
  static constexpr absl::Duration kLongest = absl::Milliseconds(400);

  absl::Duration Next(absl::Duration longest = kLongest) {
    const absl::Duration pause = std::min(
        absl::Milliseconds(int64_t{1} << std::min(pauses_ / 2, 20)), longest);
    const auto percent = static_cast<int>(absl::HashOf(this, ++pauses_) % 51);
    return pause * (75 + percent) / 100;
  }

 private:
  int pauses_ = 0;
};

}  // namespace stoa
