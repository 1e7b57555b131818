#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "db/client/connect.h"
#include "db/coord/zookeeper_coordinator.h"
#include "db/node/address.h"
#include "db/node/folder_owner.h"
#include "db/rpc/cluster_transport.h"
#include "db/rpc/remote_transport.h"
#include "stoa/database.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<std::shared_ptr<Transport>> OpenFolder(
    const std::string& folder, const OpenOptions& options) {
  STOA_ASSIGN_OR_RETURN(FolderAccess access, ReachFolder(folder, options));
  auto* const lock = std::get_if<FolderLock>(&access);
  if (lock == nullptr) return std::get<std::shared_ptr<Transport>>(access);
  STOA_ASSIGN_OR_RETURN(const std::shared_ptr<FolderOwner> owner,
                        FolderOwner::Start(folder, std::move(*lock), options));
  return std::shared_ptr<Transport>(owner, &owner->node());
}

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
    return OpenFolder(folder->path, options);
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
