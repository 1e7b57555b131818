#pragma once

#include <atomic>
#include <cstdint>

namespace stoa {

// Lets one thread wait for a number of events. Unlike std::latch, it may be
// destroyed as soon as Wait returns, and makes no system call unless the waiter
// has to sleep.
class Latch {
 public:
  explicit Latch(uint32_t count = 1) : state_(count) {}

  // Adds an event. The count must not have reached zero.
  void CountUp() { state_.fetch_add(1, std::memory_order_relaxed); }
  void CountDown();
  void Wait();

 private:
  static constexpr uint32_t kSleeping = 1U << 31;

  std::atomic<uint32_t> state_;  // The count that is left, and kSleeping.
};

}  // namespace stoa
