#pragma once

#include <cstdint>
#include <limits>

#include "absl/container/inlined_vector.h"
#include "db/base/latch.h"
#include "db/base/mutex.h"
#include "db/client/tickets.h"

namespace stoa {

// Bounds the calls that a sender has in flight. Once it is full it admits none
// until it is half empty, so that senders wake seldom and send in bursts. It
// may be destroyed as soon as Drain returns. Thread-safe.
class CallWindow {
 public:
  // A call's place, which must not move while the call is in the window.
  struct Slot : Ticket {
    int64_t bytes = 0;
  };

  explicit CallWindow(int max_calls,
                      int64_t max_bytes = std::numeric_limits<int64_t>::max())
      : max_calls_(max_calls), max_bytes_(max_bytes) {}

  // Blocks while the window is full.
  void Enter(Slot& slot) ABSL_LOCKS_EXCLUDED(mu_);
  void Leave(Slot& slot) ABSL_LOCKS_EXCLUDED(mu_);
  // Waits for the calls that have entered so far.
  void Drain() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  // A thread in Drain, which can go on once every ticket below `end` is closed.
  struct Drainer {
    uint64_t end = 0;
    Latch done;
  };

  // Sends what this thread has corked, since that may be what it waits for.
  void ReleaseCork() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const int max_calls_;
  const int64_t max_bytes_;
  Mutex mu_;
  CondVar changed_;
  Tickets tickets_ ABSL_GUARDED_BY(mu_);
  int calls_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t bytes_ ABSL_GUARDED_BY(mu_) = 0;
  bool full_ ABSL_GUARDED_BY(mu_) = false;
  absl::InlinedVector<Drainer*, 1> drainers_ ABSL_GUARDED_BY(mu_);  // By `end`.
};

}  // namespace stoa
