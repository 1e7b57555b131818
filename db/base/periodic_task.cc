#include "db/base/periodic_task.h"

#include <utility>

#include "db/base/thread_pool.h"

namespace stoa {

PeriodicTask::PeriodicTask(std::string name, absl::Duration period,
                           absl::AnyInvocable<void()> task)
    : period_(period),
      thread_(StartThread(std::move(name),
                          [this, task = std::move(task)]() mutable {
                            while (AwaitTurn()) task();
                          })) {}

void PeriodicTask::Wake() {
  const MutexLock lock(mu_);
  woken_ = true;
  changed_.NotifyOne();
}

void PeriodicTask::Stop() {
  {
    const MutexLock lock(mu_);
    stopping_ = true;
    changed_.NotifyOne();
  }
  if (thread_.joinable()) thread_.join();
}

bool PeriodicTask::AwaitTurn() {
  const MutexLock lock(mu_);
  if (!woken_ && !stopping_) changed_.WaitFor(mu_, period_);
  woken_ = false;
  return !stopping_;
}

}  // namespace stoa
