#pragma once

#include <algorithm>

#include "absl/time/time.h"
#include "db/base/clock.h"

namespace stoa {

// Spaces out the tries of background work that keeps failing. Not thread-safe.
class RetryPause {
 public:
  bool failing() const { return failures_ > 0; }
  bool IsOver() const { return failures_ == 0 || Uptime() >= until_; }

  // After a failure the pause is `first`, and doubles up to 32 times that.
  void Record(bool succeeded, absl::Duration first) {
    until_ = Uptime() + first * (1 << failures_);
    failures_ = succeeded ? 0 : std::min(failures_ + 1, kMaxDoublings);
  }

 private:
  static constexpr int kMaxDoublings = 5;

  int failures_ = 0;
  absl::Duration until_;
};

}  // namespace stoa
