#pragma once

#include <atomic>
#include <cstdint>

namespace stoa {

// Counts the bytes that MemStores hold, for as long as anything refers to them.
// It refuses nothing itself: writers are held back before they get this far.
// Thread-safe.
class MemoryBudget {
 public:
  // What it counts, `whole` counts too. That must outlive it.
  explicit MemoryBudget(int64_t limit_bytes, MemoryBudget* whole = nullptr)
      : limit_bytes_(limit_bytes), whole_(whole) {}

  void Charge(int64_t bytes) {
    for (MemoryBudget* each = this; each != nullptr; each = each->whole_) {
      each->used_bytes_.fetch_add(bytes, std::memory_order_relaxed);
    }
  }
  void Release(int64_t bytes) { Charge(-bytes); }

  int64_t limit_bytes() const { return limit_bytes_; }
  int64_t used_bytes() const {
    return used_bytes_.load(std::memory_order_relaxed);
  }
  double used_share() const {
    return static_cast<double>(used_bytes()) /
           static_cast<double>(limit_bytes_);
  }

 private:
  const int64_t limit_bytes_;
  MemoryBudget* const whole_;
  std::atomic<int64_t> used_bytes_ = 0;
};

}  // namespace stoa
