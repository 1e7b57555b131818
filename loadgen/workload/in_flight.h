#pragma once

#include "absl/types/span.h"
#include "loadgen/workload/caller.h"
#include "loadgen/workload/store.h"

namespace stoa::loadgen {

// Keeps one asynchronous call of each caller in flight until all have finished.
// The next call starts from the completion of the last, so the `threads` have
// work only at the start, and while the store completes calls inline.
void KeepInFlight(Store& store, absl::Span<Caller> callers, int threads);

}  // namespace stoa::loadgen
