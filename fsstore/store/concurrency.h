#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace stoa::fsstore::internal {

// An attempt met a rival and changed nothing that shows. It is UNAVAILABLE, in
// case the attempts run out.
absl::Status Conflict();
bool IsConflict(const absl::Status& status);
template <typename T>
bool IsConflict(const absl::StatusOr<T>& result) {
  return IsConflict(result.status());
}

// Waits a random while, which grows with `attempt`. False if that was the last.
bool BackOff(int attempt);

// Calls `attempt` until it ends in anything but a conflict.
auto Retry(auto attempt) {
  for (int count = 1;; ++count) {
    auto result = attempt();
    if (!IsConflict(result) || !BackOff(count)) return result;
  }
}

// Runs work(0) to work(count - 1) on several threads, so that their writes
// share syncs of the log. Starts no more after the first error, which it
// returns.
absl::Status InParallel(size_t count,
                        absl::FunctionRef<absl::Status(size_t)> work);

}  // namespace stoa::fsstore::internal
