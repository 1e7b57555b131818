#include "db/coord/local_coordinator.h"

namespace stoa {

void LocalCoordinator::Register(const ServerId& server) {
  const MutexLock lock(mu_);
  servers_.push_back(server);
}

std::vector<ServerId> LocalCoordinator::LiveServers() const {
  const MutexLock lock(mu_);
  return servers_;
}

}  // namespace stoa
