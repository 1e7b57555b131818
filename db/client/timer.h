#pragma once

#include <map>
#include <thread>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"

namespace stoa {

// Hands tasks to a pool when their time has come, so that a long task delays no
// later one. Tasks that are due together run under one Cork. Thread-safe.
class Timer {
 public:
  explicit Timer(ThreadPool& pool);
  ~Timer() { Stop(); }

  // `time` is a finite Uptime().
  void At(absl::Duration time, absl::AnyInvocable<void()> task)
      ABSL_LOCKS_EXCLUDED(mu_);

  // The pool gets no more tasks after this.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  void Run() ABSL_LOCKS_EXCLUDED(mu_);

  ThreadPool& pool_;
  Mutex mu_;
  CondVar changed_;
  std::multimap<absl::Duration, absl::AnyInvocable<void()>> tasks_
      ABSL_GUARDED_BY(mu_);
  bool stopping_ ABSL_GUARDED_BY(mu_) = false;
  std::thread thread_;
};

}  // namespace stoa
