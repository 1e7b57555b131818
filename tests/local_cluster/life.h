#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "db/base/mutex.h"

namespace stoa::test {

// Springs just before a chosen step. A step is a change to the disk, or a call
// or a reply between processes. Thread-safe.
class Tripwire {
 public:
  // Counts from 1 the steps of the process at `address`, or with an empty one
  // those of all. `action` runs on the thread that is about to take the step.
  void Arm(std::string address, int step, std::function<void()> action);
  // Returns the step at which it sprang, in words, or nothing if it has not.
  // The action has ended by then.
  std::string Disarm();

  void Count(const std::string& address, absl::string_view step);

 private:
  Mutex mu_;  // Held across the action, so that no other step slips by.
  std::string address_ ABSL_GUARDED_BY(mu_);
  int steps_left_ ABSL_GUARDED_BY(mu_) = 0;
  std::function<void()> action_ ABSL_GUARDED_BY(mu_);
  std::string sprang_at_ ABSL_GUARDED_BY(mu_);
};

// Whether one run of a process can act on the world outside it. Thread-safe.
class Life {
 public:
  enum class State : uint8_t { kRunning, kPaused, kDead };

  Life(std::string address, Tripwire& tripwire)
      : address_(std::move(address)), tripwire_(tripwire) {}

  const std::string& address() const { return address_; }
  State state() const;
  // Death is final.
  void set_state(State state);

  // Both wait while it is paused, and return false if it is dead.
  bool MayLook() const;
  bool MayTake(absl::string_view step) const;

 private:
  const std::string address_;
  Tripwire& tripwire_;
  mutable Mutex mu_;
  mutable CondVar changed_;
  State state_ ABSL_GUARDED_BY(mu_) = State::kRunning;
};

}  // namespace stoa::test
