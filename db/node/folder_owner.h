#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/fs/folder_lock.h"
#include "db/node/local_node.h"
#include "db/rpc/endpoint.h"
#include "db/rpc/server.h"
#include "stoa/database.h"

namespace stoa {

// A folder's lock, or the way to the program that holds it and shares the
// folder.
using FolderAccess = std::variant<FolderLock, std::shared_ptr<Transport>>;

// Waits up to options.connect_timeout for either. A folder that holds anything
// but a database is refused, and left untouched.
absl::StatusOr<FolderAccess> ReachFolder(const std::string& folder,
                                         const OpenOptions& options);

// Runs the database of a locked folder in this process.
class FolderOwner {
 public:
  // Also serves it on `port`, if given.
  static absl::StatusOr<std::unique_ptr<FolderOwner>> Start(
      const std::string& folder, FolderLock lock, const OpenOptions& options,
      std::optional<rpc::Endpoint> port = std::nullopt,
      auth::Protection protection = {});

  // Stops, and logs an error if that fails.
  ~FolderOwner();

  // These three are for before Stop.
  Database database() const;
  Transport& node() { return *node_; }
  // The `port` that was given, with the number that was picked.
  const rpc::Endpoint& port() const { return server_->endpoints().front(); }

  // Hangs up on clients, then does as LocalNode::Stop.
  absl::Status Stop();

 private:
  explicit FolderOwner(FolderLock lock) : lock_(std::move(lock)) {}

  const FolderLock lock_;
  std::shared_ptr<LocalNode> node_;
  std::unique_ptr<rpc::Server> server_;
};

}  // namespace stoa
