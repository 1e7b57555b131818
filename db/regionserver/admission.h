#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "db/base/throttle.h"
#include "db/model/requests.h"
#include "db/regionserver/hosted_region.h"

namespace stoa {

// Holds writers back when flushes, compactions or the log fall behind. Each of
// these exerts a pressure: above 0 writes are paced, ever more slowly, and at 1
// they wait. So the rate settles where the disk can follow, instead of swinging
// between full speed and a stall. Thread-safe.
class Admission {
 public:
  // What a write takes of the pace. No bytes while there is no pressure.
  struct Cost {
    int64_t bytes = 0;
    double bytes_per_second = 0;
  };

  // An error says why the write should be sent again later.
  absl::StatusOr<Cost> Admit(const HostedRegion& region,
                             const WriteRequest& request) const;

  // Only once the write is made: one that starts again in a pool would
  // otherwise be turned away by its own first try, every time.
  void Charge(Cost cost) {
    if (cost.bytes > 0) pace_.Book(cost.bytes, cost.bytes_per_second);
  }

 private:
  Throttle pace_;
};

}  // namespace stoa
