#pragma once

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "db/base/backoff.h"
#include "db/base/clock.h"

namespace stoa {

// Paces the attempts of a call that blocks, for a limited time from now.
class Retries {
 public:
  explicit Retries(absl::Duration patience,
                   absl::Duration longest_pause = Backoff::kLongest)
      : deadline_(Uptime() + patience), longest_pause_(longest_pause) {}

  // Sleeps, or returns false if it is time to give up.
  [[nodiscard]] bool Pause() {
    if (Uptime() >= deadline_) return false;
    absl::SleepFor(backoff_.Next(longest_pause_));
    return true;
  }

 private:
  const absl::Duration deadline_;
  const absl::Duration longest_pause_;
  Backoff backoff_;
};

}  // namespace stoa
