#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/time/time.h"
#include "db/coord/lease.h"

namespace stoa::zk {

// Part of the format: a master that knows nothing of a server waits this long.
inline constexpr absl::Duration kLongestLease = absl::Seconds(10);

// The library leaves a silent server after two thirds of the session, and the
// lease must outlast that.
inline absl::Duration LeaseLength(absl::Duration session_timeout) {
  return std::min(session_timeout * 0.9, kLongestLease);
}

inline absl::Duration RenewalPeriod(absl::Duration session_timeout) {
  return LeaseLength(session_timeout) / 10;
}

// On the clock of Lease::Now.
inline int64_t After(absl::Duration wait, int64_t start = Lease::Now()) {
  return absl::ToInt64Nanoseconds(absl::Nanoseconds(start) + wait);
}

// How long a caller waits for ZooKeeper. Thread-safe.
class Patience {
 public:
  explicit Patience(absl::Duration limit = absl::InfiniteDuration()) {
    Reset(limit);
  }

  bool Lasts() const { return left_.Holds(); }
  void Reset(absl::Duration limit) { left_.SetEnd(After(limit)); }
  void End() { left_.SetEnd(0); }

 private:
  Lease left_;
};

}  // namespace stoa::zk
