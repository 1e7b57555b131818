#pragma once

#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace stoa::fsstore::internal {

// Lets only so many do something at once. Thread-safe.
class Turns {
  struct GiveBack {
    void operator()(Turns* turns) const {
      const absl::MutexLock lock(&turns->mu_);
      --turns->taken_;
    }
  };

 public:
  // Destroying it ends the turn.
  using Turn = std::unique_ptr<Turns, GiveBack>;

  // 0 for any number.
  explicit Turns(int limit) : limit_(limit) {}

  // Null if none became free in time.
  Turn Take(absl::Duration wait) {
    const absl::MutexLock lock(&mu_);
    if (!mu_.AwaitWithTimeout(absl::Condition(this, &Turns::HasRoom), wait)) {
      return {};
    }
    ++taken_;
    return Turn(this);
  }

 private:
  bool HasRoom() const ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return limit_ == 0 || taken_ < limit_;
  }

  const int limit_;
  absl::Mutex mu_;
  int taken_ ABSL_GUARDED_BY(mu_) = 0;
};

}  // namespace stoa::fsstore::internal
