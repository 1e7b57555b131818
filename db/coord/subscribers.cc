#include "db/coord/subscribers.h"

#include <utility>

namespace stoa {

class Subscribers::Entry final : public Subscription {
 public:
  using Place = std::list<std::function<void()>>::iterator;

  Entry(Subscribers& all, Place place) : all_(all), place_(place) {}
  ~Entry() override {
    const MutexLock lock(all_.mu_);
    all_.callbacks_.erase(place_);
  }

 private:
  Subscribers& all_;
  const Place place_;
};

std::unique_ptr<Subscription> Subscribers::Add(std::function<void()> changed) {
  const MutexLock lock(mu_);
  return std::make_unique<Entry>(
      *this, callbacks_.insert(callbacks_.end(), std::move(changed)));
}

void Subscribers::Notify() {
  const MutexLock lock(mu_);
  for (const std::function<void()>& changed : callbacks_) changed();
}

}  // namespace stoa
