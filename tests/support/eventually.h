#pragma once

#include "absl/functional/function_ref.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace stoa::test {

// Polls until `condition` holds. The limit only ends a test that hangs.
[[nodiscard]] inline bool Eventually(absl::FunctionRef<bool()> condition,
                                     absl::Duration limit = absl::Minutes(2)) {
  const absl::Time deadline = absl::Now() + limit;
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(2));
  }
  return true;
}

}  // namespace stoa::test
