#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/auth/tls.h"
#include "db/rpc/endpoint.h"
#include "stoa/database.h"

namespace stoa {

struct ClusterNodeOptions {
  std::string zookeeper;  // As ZooKeeperOptions::address.
  absl::Duration session_timeout = absl::Seconds(6);
  std::string root;  // As in OpenFileSystem.
  std::string hadoop_conf_folder;
  rpc::Endpoint bind;
  auth::Protection protection;  // Its `ca` vouches for the other servers too.
  // How others reach it: "host:port", or "host" with the port that it listens
  // on. By default `bind`, with the host's name in place of a wildcard.
  std::string advertise;
  int64_t memory_bytes = 0;  // A region server's; as in OpenOptions.
};

// A master or a region server of a cluster. For one thread.
class ClusterNode {
 public:
  // Both set up a database in an empty root.
  static absl::StatusOr<std::unique_ptr<ClusterNode>> StartMaster(
      const ClusterNodeOptions& options);
  static absl::StatusOr<std::unique_ptr<ClusterNode>> StartRegionServer(
      const ClusterNodeOptions& options);

  virtual ~ClusterNode() = default;

  // With the port that was picked.
  virtual const rpc::Endpoint& endpoint() const = 0;

  // These three are safe on any thread. The first has every right, and must
  // not outlive the node.
  virtual Database database() const = 0;
  virtual bool logins_are_on() const = 0;
  // Fails while a region server is not a member of its cluster.
  virtual absl::Status CheckReady() const = 0;

  // Call it many times a second. A region server that can no longer serve
  // starts afresh here, on the same port and under a new name.
  virtual void Tend() = 0;

  // A region server first hands its regions to the others.
  virtual absl::Status Stop() = 0;
};

}  // namespace stoa
