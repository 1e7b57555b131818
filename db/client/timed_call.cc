#include "db/client/timed_call.h"

#include <algorithm>

#include "db/base/clock.h"

namespace stoa {
namespace {

// How late a timeout may be, so that many of them share one sweep.
constexpr absl::Duration kSweepPeriod = absl::Milliseconds(10);

}  // namespace

void TimedCall::SendTo(DataService& service) {
  state_.store(State::kSubmitting, std::memory_order_relaxed);
  service.Submit(*this);
  if (state_.load(std::memory_order_acquire) == State::kReplied ||
      !watchdog_.Watch(*this)) {
    OnReply();
  }
}

void TimedCall::Finish() {
  const State before =
      state_.exchange(State::kReplied, std::memory_order_acq_rel);
  if (before == State::kWatched) {
    watchdog_.Forget(*this);
    OnReply();
  } else if (before == State::kAbandoned) {
    delete this;
  }
}

bool Watchdog::Watch(TimedCall& call) {
  const MutexLock lock(mu_);
  if (!call.Change(TimedCall::State::kSubmitting, TimedCall::State::kWatched)) {
    return false;
  }
  calls_.PushBack(call);
  SweepBy(call.deadline());
  return true;
}

void Watchdog::Forget(TimedCall& call) {
  const MutexLock lock(mu_);
  calls_.Remove(call);
}

void Watchdog::SweepBy(absl::Duration time) {
  if (time >= next_sweep_) return;
  next_sweep_ = time;
  timer_.At(time, [this] { Sweep(); });
}

IntrusiveList<TimedCall> Watchdog::TakeOverdue() {
  IntrusiveList<TimedCall> overdue;
  const MutexLock lock(mu_);
  const absl::Duration now = Uptime();
  if (now < next_sweep_) return overdue;  // An earlier sweep replaced this one.
  absl::Duration earliest = absl::InfiniteDuration();
  for (TimedCall* next = calls_.front(); next != nullptr;) {
    TimedCall& call = *next;
    next = IntrusiveList<TimedCall>::Next(call);
    if (call.deadline() > now) {
      earliest = std::min(earliest, call.deadline());
    } else if (call.Change(TimedCall::State::kWatched,
                           TimedCall::State::kTimingOut)) {
      calls_.Remove(call);
      overdue.PushBack(call);
    }
  }
  next_sweep_ = absl::InfiniteDuration();
  SweepBy(std::max(earliest, now + kSweepPeriod));
  return overdue;
}

void Watchdog::Sweep() {
  IntrusiveList<TimedCall> overdue = TakeOverdue();
  while (TimedCall* const call = overdue.front()) {
    overdue.Remove(*call);
    call->OnTimeout();
    if (!call->Change(TimedCall::State::kTimingOut,
                      TimedCall::State::kAbandoned)) {
      delete call;
    }
  }
}

}  // namespace stoa
