#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/time/time.h"
#include "db/base/clock.h"
#include "db/base/mutex.h"

namespace stoa {

// Spreads work over time, at a rate that its users may vary. Thread-safe.
class Throttle {
 public:
  // Books `bytes`, and returns how long the caller should wait before going on.
  absl::Duration Book(int64_t bytes, double bytes_per_second)
      ABSL_LOCKS_EXCLUDED(mu_) {
    const absl::Duration now = Uptime();
    const MutexLock lock(mu_);
    // Time that went unused counts, but only for a short burst.
    booked_until_ =
        std::max(booked_until_, now - kBurst) +
        absl::Seconds(static_cast<double>(bytes) / bytes_per_second);
    return std::max(booked_until_ - now, absl::ZeroDuration());
  }

  // Whether all that was booked has had its time.
  bool HasRoom() const ABSL_LOCKS_EXCLUDED(mu_) {
    const absl::Duration now = Uptime();
    const MutexLock lock(mu_);
    return booked_until_ <= now;
  }

 private:
  static constexpr absl::Duration kBurst = absl::Milliseconds(50);

  mutable Mutex mu_;
  absl::Duration booked_until_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
