#include "db/client/call_window.h"

#include <algorithm>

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
  if (tickets_.oldest_open() >= awaited_) {
    awaited_ = kNobody;
    changed_.NotifyAll();
  }
}

void CallWindow::Drain() {
  const MutexLock lock(mu_);
  const uint64_t end = tickets_.next();
  ReleaseCork();
  while (tickets_.oldest_open() < end) {
    awaited_ = std::min(awaited_, end);
    changed_.Wait(mu_);
  }
}

void CallWindow::ReleaseCork() {
  mu_.Unlock();
  Cork::Release();
  mu_.Lock();
}

}  // namespace stoa
