#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "db/fs/file_system.h"

namespace stoa {

// How the servers of a cluster know each other with nothing to set up: these
// lie in the root, and whoever can read that has all of the data anyway.
struct ClusterSecrets {
  // Of a root that has been formatted. The first call makes them.
  static absl::StatusOr<ClusterSecrets> Of(FileSystem& fs);

  std::string server_token;
  // Apart, because ZooKeeper is sent it in the clear.
  std::string zookeeper_password;
};

}  // namespace stoa
