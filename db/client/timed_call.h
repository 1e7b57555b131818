#pragma once

#include <atomic>
#include <cstdint>

#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/client/intrusive_list.h"
#include "db/client/timer.h"
#include "db/protocol/data_service.h"

namespace stoa {

class Watchdog;

// A call that ends at its deadline even if the service never finishes it. It
// lives on the heap, because the service may then hold it for longer than the
// client exists.
class TimedCall : public Call, public IntrusiveList<TimedCall>::Link {
 public:
  virtual ~TimedCall() = default;

  // An Uptime().
  absl::Duration deadline() const { return deadline_; }

  void Finish() final;

 protected:
  TimedCall(Watchdog& watchdog, absl::Duration deadline)
      : watchdog_(watchdog), deadline_(deadline) {}

  // Leads to either OnReply or OnTimeout, and never from within Submit. A call
  // that the service answers at once takes no lock.
  void SendTo(DataService& service);

  // May send the call again, or delete it.
  virtual void OnReply() = 0;
  // The service still has the call, so this must leave the members of Call
  // alone. The call deletes itself when the service is done with it.
  virtual void OnTimeout() = 0;

 private:
  friend class Watchdog;

  // Says who acts next. Finish changes any state to kReplied.
  enum class State : uint8_t {
    kSubmitting,  // SendTo has not returned, and will see a reply by itself.
    kWatched,     // In the watchdog's list.
    kTimingOut,   // The watchdog is in OnTimeout.
    kAbandoned,   // Only the service knows of it.
    kReplied,
  };

  bool Change(State from, State to) {
    return state_.compare_exchange_strong(from, to, std::memory_order_acq_rel);
  }

  Watchdog& watchdog_;
  const absl::Duration deadline_;
  std::atomic<State> state_ = State::kSubmitting;
};

// Times calls out. It sets one timer for all of them, and looks through them
// only when a deadline may have passed. Thread-safe.
class Watchdog {
 public:
  explicit Watchdog(Timer& timer) : timer_(timer) {}

 private:
  friend class TimedCall;

  // False if the reply has come already.
  bool Watch(TimedCall& call) ABSL_LOCKS_EXCLUDED(mu_);
  void Forget(TimedCall& call) ABSL_LOCKS_EXCLUDED(mu_);
  void SweepBy(absl::Duration time) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  IntrusiveList<TimedCall> TakeOverdue() ABSL_LOCKS_EXCLUDED(mu_);
  void Sweep() ABSL_LOCKS_EXCLUDED(mu_);

  Timer& timer_;
  Mutex mu_;
  IntrusiveList<TimedCall> calls_ ABSL_GUARDED_BY(mu_);
  absl::Duration next_sweep_ ABSL_GUARDED_BY(mu_) = absl::InfiniteDuration();
};

}  // namespace stoa
