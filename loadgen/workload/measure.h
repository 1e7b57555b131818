#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "loadgen/workload/store.h"
#include "loadgen/workload/tally.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// Who makes the calls. Each call starts when an earlier one has ended.
struct Callers {
  int threads = 1;
  // Above 0: the threads keep this many asynchronous calls in flight between
  // them. Otherwise each makes blocking calls.
  int in_flight = 0;
};

// Such as "16 blocking" or "256 in flight from 4 threads".
std::string Describe(const Callers& callers);

struct Round {
  Callers callers;
  double seconds = 0;
  uint64_t seed = 0;
};

// Starts operations for the round's seconds, and waits for those still in
// flight. A failed one is part of the tally. It is an error if the counters did
// not grow by the increments that succeeded, or if a stop signal came.
absl::StatusOr<Tally> Measure(Store& store, const Workload& workload,
                              const Round& round);

}  // namespace stoa::loadgen
