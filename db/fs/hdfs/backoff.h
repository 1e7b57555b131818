#pragma once

#include <algorithm>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "db/base/clock.h"

namespace stoa::hdfs {

// Paces a loop that tries until its patience is spent.
class Backoff {
 public:
  explicit Backoff(absl::Duration patience,
                   absl::Duration max_pause = absl::Milliseconds(250))
      : deadline_(Uptime() + patience), max_pause_(max_pause) {}

  // Sleeps, longer each time, or returns false if it is time to give up.
  [[nodiscard]] bool Pause() {
    if (Uptime() >= deadline_) return false;
    absl::SleepFor(pause_);
    pause_ = std::min(2 * pause_, max_pause_);
    return true;
  }

 private:
  const absl::Duration deadline_;
  const absl::Duration max_pause_;
  absl::Duration pause_ = absl::Milliseconds(1);
};

}  // namespace stoa::hdfs
