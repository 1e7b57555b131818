#include "db/client/timer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "db/base/clock.h"
#include "db/base/cork.h"

namespace stoa {
namespace {

// Keeps a far-off time from overflowing the system's clock.
constexpr absl::Duration kLongestSleep = absl::Hours(1);

}  // namespace

Timer::Timer(ThreadPool& pool)
    : pool_(pool), thread_(StartThread("stoa-timer", [this] { Run(); })) {}

void Timer::At(absl::Duration time, absl::AnyInvocable<void()> task) {
  const MutexLock lock(mu_);
  const auto added = tasks_.emplace(time, std::move(task));
  if (added == tasks_.begin()) changed_.NotifyOne();
}

void Timer::Stop() {
  {
    const MutexLock lock(mu_);
    stopping_ = true;
    changed_.NotifyOne();
  }
  if (thread_.joinable()) thread_.join();
}

void Timer::Run() {
  const MutexLock lock(mu_);
  while (!stopping_) {
    const absl::Duration now = Uptime();
    std::vector<absl::AnyInvocable<void()>> due;
    while (!tasks_.empty() && tasks_.begin()->first <= now) {
      due.push_back(std::move(tasks_.extract(tasks_.begin()).mapped()));
    }
    if (!due.empty()) {
      pool_.Run([due = std::move(due)]() mutable {
        const Cork cork;
        for (auto& task : due) task();
      });
    }
    changed_.WaitFor(mu_, tasks_.empty() ? kLongestSleep
                                         : std::min(tasks_.begin()->first - now,
                                                    kLongestSleep));
  }
}

}  // namespace stoa
