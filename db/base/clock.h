#pragma once

#include <atomic>
#include <cstdint>

#include "absl/time/time.h"

namespace stoa {

// The time that stamps and expires data. It can step either way. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual int64_t NowMillis() const = 0;
};

const Clock& SystemClock();

// Moves only when told to.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(int64_t now_millis) : now_millis_(now_millis) {}

  int64_t NowMillis() const override { return now_millis_; }
  void Advance(absl::Duration step) {
    now_millis_ += absl::ToInt64Milliseconds(step);
  }

 private:
  std::atomic<int64_t> now_millis_;
};

// Time since an arbitrary start, for timeouts and pacing. It never steps.
absl::Duration Uptime();

}  // namespace stoa
