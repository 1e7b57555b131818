#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/auth/tls.h"
#include "db/protocol/transport.h"
#include "db/rpc/endpoint.h"

namespace stoa::rpc {

// What a process of a cluster does itself. Each must outlive the server.
struct ClusterRole {
  std::string cluster;  // Its zk:// address.
  DataService* regions = nullptr;
  RegionHost* host = nullptr;
  Admin* master = nullptr;
};

// How a server's TCP ports are protected.
struct Security {
  auth::Protection protection;
  // Whether logins are switched on. Must not block for long.
  std::function<absl::StatusOr<bool>()> logins_are_on = [] { return false; };
  std::string server_token;  // A cluster's.
};

// Serves a database over gRPC.
class Server {
 public:
  // What `role` leaves open goes to `node`; calls to regions go to its
  // MetaServer. A TCP port of 0 picks a free one. A Unix socket replaces a
  // stale one, and is for this user alone.
  static absl::StatusOr<std::unique_ptr<Server>> Start(
      std::shared_ptr<Transport> node, std::vector<Endpoint> endpoints,
      ClusterRole role = {}, Security security = {});

  // Drains, then waits for the node to finish every call that it was given.
  virtual ~Server() = default;

  // In the order given, with the ports that were picked.
  virtual const std::vector<Endpoint>& endpoints() const = 0;

  // Stops listening, gives the calls in progress a moment to be answered, and
  // hangs up. Stopping the node next cuts short those that are still running.
  virtual void Drain() = 0;
};

}  // namespace stoa::rpc
