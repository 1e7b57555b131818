#pragma once

#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "db/base/mutex.h"

namespace stoa {

// Starts a thread that shows as `name` (at most 15 bytes) in top and perf.
std::thread StartThread(std::string name, absl::AnyInvocable<void()> body);

// Runs tasks in order on up to `max_threads` threads, which start on demand.
// Callers bound the queue. Thread-safe.
class ThreadPool {
 public:
  ThreadPool(std::string name, int max_threads);
  ~ThreadPool() { Shutdown(); }

  void Run(absl::AnyInvocable<void()> task) ABSL_LOCKS_EXCLUDED(mu_);

  // Finishes the queued tasks, and those that they queue. Nobody else may call
  // Run from then on.
  void Shutdown() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  void Work() ABSL_LOCKS_EXCLUDED(mu_);

  const std::string name_;
  const size_t max_threads_;
  Mutex mu_;
  CondVar wake_;
  std::deque<absl::AnyInvocable<void()>> tasks_ ABSL_GUARDED_BY(mu_);
  std::vector<std::thread> threads_ ABSL_GUARDED_BY(mu_);
  size_t idle_threads_ ABSL_GUARDED_BY(mu_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace stoa
