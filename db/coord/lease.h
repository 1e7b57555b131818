#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

namespace stoa {

// The time for which no other server can be given this one's regions.
// Thread-safe.
class Lease {
 public:
  static constexpr int64_t kForever = std::numeric_limits<int64_t>::max();

  // In nanoseconds, on a clock that never steps and runs on through a suspend.
  static int64_t Now();

  bool Holds() const {
    const int64_t end = end_.load();
    return end == kForever || Now() < end;
  }

  // 0 ends it at once.
  void SetEnd(int64_t end) { end_ = end; }

 private:
  std::atomic<int64_t> end_ = 0;
};

}  // namespace stoa
