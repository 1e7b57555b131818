#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "db/protocol/transport.h"
#include "db/rpc/dial_options.h"
#include "db/rpc/endpoint.h"

namespace stoa::rpc {

// The way to a server that holds the whole database, whatever it calls itself.
// It reconnects by itself. An admin change that is cut off is
// DEADLINE_EXCEEDED: its outcome is unknown.
//   UNAVAILABLE          the connection was refused, which Dial reports at
//                        once, or nothing answered in time
//   UNAUTHENTICATED      the login is missing or wrong
//   FAILED_PRECONDITION  what answered is no Stoa server, or one of a cluster
absl::StatusOr<std::shared_ptr<Transport>> Dial(
    const Endpoint& server, const DialOptions& options = {});

}  // namespace stoa::rpc
