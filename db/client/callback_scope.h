#pragma once

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "db/base/cork.h"
#include "db/base/thread_pool.h"

namespace stoa {

// Marks this thread as running a callback. It may be the thread that finishes
// other calls, so it must not wait for any.
class CallbackScope {
 public:
  CallbackScope() { ++depth_; }
  ~CallbackScope() { --depth_; }
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;

  static bool active() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

inline absl::Status CheckMayBlock() {
  if (!CallbackScope::active()) [[likely]] {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "a callback must not make a blocking call; use MutateAsync or GetAsync, "
      "or hand the work to another thread");
}

// For an object whose destructor waits for calls: in a callback, destroys it on
// a thread of its own.
template <typename T>
void DestroyOutsideCallback(std::unique_ptr<T> object) {
  if (!CallbackScope::active()) return;
  Cork::Defer([object = std::move(object)]() mutable {
    StartThread("stoa-close", [object = std::move(object)]() mutable {
      object.reset();
    }).detach();
  });
}

}  // namespace stoa
