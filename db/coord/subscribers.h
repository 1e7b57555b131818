#pragma once

#include <functional>
#include <list>
#include <memory>

#include "db/base/mutex.h"
#include "db/coord/coordinator.h"

namespace stoa {

// Those who have called Coordinator::Subscribe. Thread-safe.
class Subscribers {
 public:
  std::unique_ptr<Subscription> Add(std::function<void()> changed)
      ABSL_LOCKS_EXCLUDED(mu_);
  void Notify() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  class Entry;

  Mutex mu_;  // Held across the calls.
  std::list<std::function<void()>> callbacks_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
