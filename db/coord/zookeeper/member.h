#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/coord/coordinator.h"
#include "db/coord/zookeeper/link.h"

namespace stoa::zk {

// Registers the server and takes its first lease. The membership renews it on
// a thread of its own, which neither logs nor calls subscribers.
absl::StatusOr<std::unique_ptr<Membership>> JoinCluster(Link& link,
                                                        const ServerId& server,
                                                        absl::Duration limit);

}  // namespace stoa::zk
