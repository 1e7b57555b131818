#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/protocol/transport.h"
#include "db/rpc/endpoint.h"

namespace stoa::rpc {

struct DialOptions {
  // How long Dial, and each admin call, waits for the server to answer at all.
  absl::Duration connect_timeout = absl::Seconds(10);
  // A server that is silent for this long is pinged, and after as long again
  // its calls are kLost.
  absl::Duration keepalive = absl::Seconds(10);
};

// The way to a server that holds the whole database, whatever it calls itself.
// It reconnects by itself. An admin change that is cut off is
// DEADLINE_EXCEEDED: its outcome is unknown.
//   UNAVAILABLE          the connection was refused, which Dial reports at
//                        once, or nothing answered in time
//   FAILED_PRECONDITION  what answered is no Stoa server, or one of a cluster
absl::StatusOr<std::shared_ptr<Transport>> Dial(
    const Endpoint& server, const DialOptions& options = {});

}  // namespace stoa::rpc
