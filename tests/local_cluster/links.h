#pragma once

#include <functional>
#include <memory>

#include "db/coord/coordinator.h"
#include "db/protocol/transport.h"
#include "tests/local_cluster/life.h"
#include "tests/local_cluster/network.h"

namespace stoa::test {

// One process's way to the region servers. Calls are copied, as on a wire.
// Admin calls go straight to what `master` returns.
std::shared_ptr<ClusterTransport> NewLinks(const Life& life, Network& network,
                                           const Coordinator& coordinator,
                                           std::function<Admin&()> master);

}  // namespace stoa::test
