#pragma once

#include <vector>

#include "db/base/mutex.h"
#include "db/coord/coordinator.h"

namespace stoa {

// For servers that share one process, and so live and die together.
class LocalCoordinator final : public Coordinator {
 public:
  void Register(const ServerId& server) override ABSL_LOCKS_EXCLUDED(mu_);
  std::vector<ServerId> LiveServers() const override ABSL_LOCKS_EXCLUDED(mu_);

 private:
  mutable Mutex mu_;
  std::vector<ServerId> servers_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
