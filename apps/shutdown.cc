#include "apps/shutdown.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdint>

#include "absl/time/clock.h"

namespace stoa::apps {
namespace {

// A futex, because a signal handler may not touch a condition variable.
std::atomic<uint32_t> stop_requested = 0;

void OnStopSignal(int /*signal*/) {
  const int saved_errno = errno;
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  RequestStop();
  errno = saved_errno;
}

}  // namespace

void CatchStopSignals() {
  std::signal(SIGINT, OnStopSignal);
  std::signal(SIGTERM, OnStopSignal);
  std::signal(SIGPIPE, SIG_IGN);
}

void RequestStop() {
  stop_requested = 1;
  syscall(SYS_futex, &stop_requested, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool StopRequested() { return stop_requested != 0; }

bool WaitForStop(absl::Duration limit) {
  const absl::Time deadline = absl::Now() + limit;
  while (!StopRequested()) {
    const absl::Duration left = deadline - absl::Now();
    if (left <= absl::ZeroDuration()) return false;
    const timespec timeout = absl::ToTimespec(left);
    syscall(SYS_futex, &stop_requested, FUTEX_WAIT_PRIVATE, 0, &timeout);
  }
  return true;
}

}  // namespace stoa::apps
