#include "tests/local_cluster/life.h"

#include "absl/strings/str_cat.h"

namespace stoa::test {

void Tripwire::Arm(std::string address, int step,
                   std::function<void()> action) {
  const MutexLock lock(mu_);
  address_ = std::move(address);
  steps_left_ = step;
  action_ = std::move(action);
  sprang_at_.clear();
}

std::string Tripwire::Disarm() {
  const MutexLock lock(mu_);
  steps_left_ = 0;
  return sprang_at_;
}

void Tripwire::Count(const std::string& address, absl::string_view step) {
  const MutexLock lock(mu_);
  if (steps_left_ == 0 || (!address_.empty() && address != address_)) return;
  if (--steps_left_ > 0) return;
  sprang_at_ = absl::StrCat(address, ": ", step);
  action_();
}

Life::State Life::state() const {
  const MutexLock lock(mu_);
  return state_;
}

void Life::set_state(State state) {
  const MutexLock lock(mu_);
  if (state_ != State::kDead) state_ = state;
  changed_.NotifyAll();
}

bool Life::MayLook() const {
  const MutexLock lock(mu_);
  while (state_ == State::kPaused) changed_.Wait(mu_);
  return state_ == State::kRunning;
}

bool Life::MayTake(absl::string_view step) const {
  if (!MayLook()) return false;
  tripwire_.Count(address_, step);
  return MayLook();
}

}  // namespace stoa::test
