#pragma once

#include <memory>

#include "db/coord/coordinator.h"
#include "db/protocol/transport.h"
#include "db/rpc/remote_transport.h"

namespace stoa::rpc {

// The way to the servers that the coordinator names. It connects to each when
// it is first needed. Admin calls go to the active master, and wait for one as
// long as `connect_timeout`.
std::shared_ptr<ClusterTransport> DialCluster(
    std::shared_ptr<Coordinator> coordinator, const DialOptions& options = {});

}  // namespace stoa::rpc
