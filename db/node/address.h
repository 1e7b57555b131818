#pragma once

#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/rpc/endpoint.h"

namespace stoa {

inline constexpr absl::string_view kClusterScheme = "zk://";

struct FolderAddress {
  std::string path;
};

struct ClusterAddress {
  std::string zookeeper;  // For ZooKeeperOptions::address.
};

using Address = std::variant<FolderAddress, rpc::Endpoint, ClusterAddress>;

// What looks like a server's address gone wrong is an error, so that it never
// becomes a new folder.
absl::StatusOr<Address> ParseAddress(absl::string_view address);

}  // namespace stoa
