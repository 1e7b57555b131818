#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/fs/file_system.h"

// Two clusters on one root would take each other's servers for dead, and fence
// them for ever. So a root names the znode whose servers use it.
namespace stoa {

// As ZooKeeperOptions::address. NOT_FOUND if no cluster has used the root.
absl::StatusOr<std::string> RootUser(FileSystem& fs);

// FAILED_PRECONDITION while servers under another znode use the root. It writes
// nothing, to ZooKeeper either.
absl::Status CheckRootIsFreeFor(FileSystem& fs, const std::string& zookeeper);

absl::Status SetRootUser(FileSystem& fs, const std::string& zookeeper);

}  // namespace stoa
