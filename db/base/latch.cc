#include "db/base/latch.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace stoa {

void Latch::CountDown() {
  // The latch may be gone by the time of the wake-up. That is harmless: the
  // kernel uses only its address, and futex waiters tolerate stray wake-ups.
  void* const address = &state_;
  if (state_.fetch_sub(1, std::memory_order_acq_rel) == (kSleeping | 1)) {
    syscall(SYS_futex, address, FUTEX_WAKE_PRIVATE, 1);
  }
}

void Latch::Wait() {
  if (state_.load(std::memory_order_acquire) == 0) return;
  uint32_t state =
      state_.fetch_or(kSleeping, std::memory_order_acquire) | kSleeping;
  while (state != kSleeping) {
    syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, state, nullptr);
    state = state_.load(std::memory_order_acquire);
  }
}

}  // namespace stoa
