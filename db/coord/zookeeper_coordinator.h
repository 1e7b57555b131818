#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/coord/coordinator.h"

namespace stoa {

struct ZooKeeperOptions {
  // Each role can do what those before it can.
  enum class Role : uint8_t {
    kClient,        // Writes nothing, and sees no server as draining.
    kRegionServer,  // May Join. HasStopped is always false.
    kMaster,        // May Campaign.
  };

  // "h1:2181,h2:2181/base/znode". The port defaults to 2181, the znode to
  // /stoa.
  std::string address;
  // ZooKeeper may grant another, from 2 to 20 of its ticks.
  absl::Duration session_timeout = absl::Seconds(6);
  // Limits ConnectToZooKeeper, and each Join.
  absl::Duration connect_timeout = absl::Seconds(10);
  Role role = Role::kClient;
  // With one, the znodes can be read by all and changed only by those who have
  // it, as ZooKeeper's digest user "stoa".
  std::string password;
};

// Returns once it has a first view of the cluster. From then on it replaces
// lost sessions by itself.
//   NOT_FOUND:   for a client, no cluster has started under that znode.
//   UNAVAILABLE: ZooKeeper did not answer.
//   PERMISSION_DENIED: the znodes were made with another password.
//
// After a failed Join, try another name. ABORTED means that a master took the
// name for a stopped server's.
absl::StatusOr<std::unique_ptr<Coordinator>> ConnectToZooKeeper(
    const ZooKeeperOptions& options);

}  // namespace stoa
