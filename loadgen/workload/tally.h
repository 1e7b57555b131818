#pragma once

#include <chrono>
#include <cstdint>

#include "absl/status/status.h"
#include "loadgen/workload/histogram.h"
#include "loadgen/workload/store.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// On a clock that never steps.
inline int64_t NowNanos() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// What happened in a run, or to one of its callers.
struct Tally {
  double seconds = 0;
  Histogram latency_ns;  // Of each operation that did not fail.
  int64_t rows = 0;
  int64_t increments = 0;
  int64_t missing_rows = 0;
  int64_t extra_rows = 0;
  int64_t errors = 0;
  absl::Status first_error;

  void Record(const Operation& operation, const Outcome& outcome,
              int64_t nanos);
  // Adds what another caller saw during the same seconds.
  Tally& operator+=(const Tally& other);

  int64_t operations() const { return latency_ns.count(); }
  // In the workload's unit.
  double Rate(const Workload& workload) const;
  // An error if any operation failed or found other rows than it should.
  absl::Status Verdict() const;
};

}  // namespace stoa::loadgen
