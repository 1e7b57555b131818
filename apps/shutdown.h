#pragma once

#include "absl/time/time.h"

// Clean shutdown. All of these are safe to call from any thread.
namespace stoa::apps {

// From now on the first SIGINT or SIGTERM only requests a stop, and the second
// ends the process at once. A closed pipe or socket becomes a failed write.
// Without this call, each of these ends the process as usual.
void CatchStopSignals();

// Has the effect of the first signal.
void RequestStop();

// Cheap enough for an inner loop.
bool StopRequested();

// Returns StopRequested(), as soon as that is true or `limit` has passed.
bool WaitForStop(absl::Duration limit = absl::InfiniteDuration());

}  // namespace stoa::apps
