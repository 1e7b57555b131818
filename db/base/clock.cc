#include "db/base/clock.h"

#include <ctime>

namespace stoa {
namespace {

timespec Read(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now;
}

class RealClock final : public Clock {
 public:
  int64_t NowMillis() const override {
    const timespec now = Read(CLOCK_REALTIME);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  }
};

}  // namespace

const Clock& SystemClock() {
  static const Clock* const clock = new RealClock;
  return *clock;
}

absl::Duration Uptime() {
  return absl::DurationFromTimespec(Read(CLOCK_MONOTONIC));
}

}  // namespace stoa
