#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "db/client/connect.h"
#include "db/coord/zookeeper_coordinator.h"
#include "db/node/address.h"
#include "db/node/open_folder.h"
#include "db/rpc/cluster_transport.h"
#include "db/rpc/remote_transport.h"
#include "stoa/bytes.h"
#include "stoa/database.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<std::shared_ptr<Transport>> OpenCluster(
    const ClusterAddress& cluster, const rpc::DialOptions& options) {
  STOA_ASSIGN_OR_RETURN(
      std::shared_ptr<Coordinator> coordinator,
      ConnectToZooKeeper({.address = cluster.zookeeper,
                          .connect_timeout = options.connect_timeout,
                          .role = ZooKeeperOptions::Role::kClient}));
  return rpc::DialCluster(std::move(coordinator), options);
}

absl::StatusOr<std::shared_ptr<Transport>> Reach(const Address& address,
                                                 const OpenOptions& options) {
  if (const auto* folder = std::get_if<FolderAddress>(&address)) {
    if (&OpenFolder != nullptr) return OpenFolder(folder->path, options);
    return absl::FailedPreconditionError(absl::StrCat(
        "'", Printable(folder->path),
        "' is a folder, and this program, built with Stoa::client, cannot run "
        "one; give stoa://host:port or zk://host:port, or link Stoa::db"));
  }
  STOA_ASSIGN_OR_RETURN(const rpc::DialOptions dial,
                        rpc::DialOptions::From(options));
  if (const auto* server = std::get_if<rpc::Endpoint>(&address)) {
    return rpc::Dial(*server, dial);
  }
  return OpenCluster(std::get<ClusterAddress>(address), dial);
}

}  // namespace

absl::StatusOr<Database> Open(absl::string_view address,
                              const OpenOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Address parsed, ParseAddress(address));
  STOA_ASSIGN_OR_RETURN(std::shared_ptr<Transport> transport,
                        Reach(parsed, options));
  return Connect(std::move(transport));
}

}  // namespace stoa
