#pragma once

#include <cstdint>
#include <utility>

#include "apps/shutdown.h"
#include "loadgen/workload/random.h"
#include "loadgen/workload/store.h"
#include "loadgen/workload/tally.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// One chain of operations, each timed from the end of the one before, which
// takes one look at the clock for each. Callers share nothing that changes, not
// even a cache line.
class alignas(64) Caller {
 public:
  Caller(const OperationSource& source, Random random, int64_t deadline_ns)
      : source_(source), random_(random), deadline_ns_(deadline_ns) {}

  // Call first, and after any wait that is not the database's doing.
  void RestartClock() { now_ns_ = NowNanos(); }

  // A caller that starts after the deadline still makes one call, so that even
  // the shortest round has a rate.
  bool finished() const { return past_deadline_ || apps::StopRequested(); }
  const Operation& Begin() { return operation_ = source_.Next(random_); }
  void End(const Outcome& outcome) {
    const int64_t start_ns = std::exchange(now_ns_, NowNanos());
    tally_.Record(operation_, outcome, now_ns_ - start_ns);
    past_deadline_ = now_ns_ >= deadline_ns_;
  }

  const Tally& tally() const { return tally_; }

 private:
  const OperationSource& source_;
  Random random_;
  const int64_t deadline_ns_;
  int64_t now_ns_ = 0;
  bool past_deadline_ = false;
  Operation operation_;
  Tally tally_;
};

}  // namespace stoa::loadgen
