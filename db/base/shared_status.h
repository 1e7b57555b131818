#pragma once

#include "absl/status/status.h"
#include "db/base/mutex.h"

namespace stoa {

// A status that one thread leaves for others. Thread-safe.
class SharedStatus {
 public:
  absl::Status Get() const ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    return status_;
  }
  void Set(const absl::Status& status) ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    status_ = status;
  }

 private:
  mutable Mutex mu_;
  absl::Status status_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
