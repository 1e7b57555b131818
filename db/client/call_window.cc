#include "db/client/call_window.h"

#include "db/base/cork.h"

namespace stoa {

void CallWindow::Enter(Slot& slot) {
  const MutexLock lock(mu_);
  if (full_) ReleaseCork();
  while (full_) changed_.Wait(mu_);
  tickets_.Open(slot);
  ++calls_;
  bytes_ += slot.bytes;
  full_ = calls_ >= max_calls_ || bytes_ >= max_bytes_;
}

void CallWindow::Leave(Slot& slot) {
  absl::InlinedVector<Drainer*, 1> drained;
  {
    const MutexLock lock(mu_);
    tickets_.Close(slot);
    --calls_;
    bytes_ -= slot.bytes;
    const bool has_room =
        calls_ == 0 || (calls_ <= max_calls_ / 2 && bytes_ <= max_bytes_ / 2);
    if (full_ && has_room) {
      full_ = false;
      changed_.NotifyAll();
    }
    while (!drainers_.empty() && drainers_[0]->end <= tickets_.oldest_open()) {
      drained.push_back(drainers_[0]);
      drainers_.erase(drainers_.begin());
    }
  }
  // A thread that woke under the lock would at once have to wait for it.
  for (Drainer* drainer : drained) drainer->done.CountDown();
}

void CallWindow::Drain() {
  Drainer drainer;
  {
    const MutexLock lock(mu_);
    drainer.end = tickets_.next();
    if (drainer.end <= tickets_.oldest_open()) {
      drainer.done.CountDown();
    } else {
      drainers_.push_back(&drainer);
    }
  }
  Cork::Release();
  drainer.done.Wait();
}

void CallWindow::ReleaseCork() {
  mu_.Unlock();
  Cork::Release();
  mu_.Lock();
}

}  // namespace stoa
