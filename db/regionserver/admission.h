#pragma once

#include "absl/status/status.h"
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
  // OK, or why the write should be sent again later.
  absl::Status Admit(const HostedRegion& region, const WriteRequest& request);

 private:
  Throttle pace_;
};

}  // namespace stoa
