#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// How many rows an operation wrote, or read with every value in place.
using Outcome = absl::StatusOr<int64_t>;

// Takes the outcome of an operation that was started earlier.
class Completion {
 public:
  virtual void Complete(const Outcome& outcome) = 0;

 protected:
  ~Completion() = default;
};

// One dataset in the database under test. Safe to call from many threads.
class Store {
 public:
  virtual ~Store() = default;

  virtual Outcome Execute(const Operation& operation) = 0;
  // Calls `done` once, on any thread, perhaps before it returns.
  virtual void Start(const Operation& operation, Completion& done) {
    done.Complete(Execute(operation));
  }

  // Leaves all rows in sorted files, with no background work left to do.
  virtual absl::Status Compact() = 0;
  virtual absl::StatusOr<int64_t> SumCounters() = 0;
};

}  // namespace stoa::loadgen
