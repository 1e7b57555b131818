#include "apps/internal/process_tuning.h"

#include "absl/synchronization/mutex.h"

// For jemalloc, which gives freed memory above this size straight back to the
// kernel. At its default of 8 MiB, each copy of a 10 MB value takes thousands
// of page faults. A program's own definition, or MALLOC_CONF, overrides this.
extern "C" {
[[gnu::weak]] const char* malloc_conf = "oversize_threshold:67108864";
}

namespace stoa::apps {

void TuneProcess() {
  // Debian's Abseil has this on, and so gRPC updates one graph at every lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace stoa::apps
