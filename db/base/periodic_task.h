#pragma once

#include <string>
#include <thread>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"

namespace stoa {

// Runs a task on a thread of its own, after each `period` and whenever it is
// woken. Thread-safe.
class PeriodicTask {
 public:
  PeriodicTask(std::string name, absl::Duration period,
               absl::AnyInvocable<void()> task);
  ~PeriodicTask() { Stop(); }

  // One more run starts after this call. Never waits.
  void Wake() ABSL_LOCKS_EXCLUDED(mu_);

  // Waits for the run in progress; there are no more after it.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  bool AwaitTurn() ABSL_LOCKS_EXCLUDED(mu_);

  const absl::Duration period_;
  Mutex mu_;
  CondVar changed_;
  bool woken_ ABSL_GUARDED_BY(mu_) = false;
  bool stopping_ ABSL_GUARDED_BY(mu_) = false;
  std::thread thread_;
};

}  // namespace stoa
