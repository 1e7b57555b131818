#pragma once

#include <memory>
#include <string>

#include "db/coord/coordinator.h"
#include "db/coord/subscribers.h"
#include "db/coord/zookeeper/link.h"

namespace stoa::zk {

// Keeps a place in the masters' queue, on a thread of its own. It looks at the
// queue whenever `on_view_change` is notified.
std::unique_ptr<Candidacy> EnterElection(Link& link,
                                         Subscribers& on_view_change,
                                         const std::string& address);

}  // namespace stoa::zk
