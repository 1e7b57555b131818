#include "db/coord/lease.h"

#include <ctime>

namespace stoa {

int64_t Lease::Now() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace stoa
