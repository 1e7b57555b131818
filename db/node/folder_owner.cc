#include "db/node/folder_owner.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/clock.h"
#include "db/client/connect.h"
#include "db/fs/posix_file_system.h"
#include "db/node/address.h"
#include "db/node/folder_format.h"
#include "db/node/resources.h"
#include "db/node/root_user.h"
#include "db/rpc/remote_transport.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::Duration kLockPause = absl::Milliseconds(20);

// Makes sure that a lock file belongs in the folder.
absl::Status Prepare(const std::string& folder, bool create) {
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder);
  const absl::Status format = CheckFolderFormat(*fs);
  if (absl::IsNotFound(format) && create) return fs->CreateFolder("");
  return WithContext(format, "cannot open " + folder);
}

// Of a folder that is locked. Only the servers of a cluster share the lock.
absl::Status CheckNoClusterUses(const std::string& folder) {
  const absl::StatusOr<std::string> user =
      RootUser(*NewPosixFileSystem(folder));
  if (!user.ok() ||
      !FolderLock::Acquire(folder, FolderLock::Mode::kShared).ok()) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat(folder, " is in use by a cluster; open ", kClusterScheme,
                   *user, " instead"));
}

}  // namespace

absl::StatusOr<FolderAccess> ReachFolder(const std::string& folder,
                                         const OpenOptions& options) {
  STOA_RETURN_IF_ERROR(CheckMemorySetting(options.memory_bytes));
  STOA_RETURN_IF_ERROR(Prepare(folder, options.create));
  STOA_ASSIGN_OR_RETURN(const rpc::Endpoint socket,
                        rpc::Endpoint::UnixSocket(folder, kSocketName));
  const absl::Duration deadline = Uptime() + options.connect_timeout;
  while (true) {
    absl::StatusOr<FolderLock> lock = FolderLock::Acquire(folder);
    if (lock.ok()) return *std::move(lock);
    if (!absl::IsFailedPrecondition(lock.status())) return lock.status();
    // The owner may be starting, or leaving.
    absl::StatusOr<std::shared_ptr<Transport>> owner =
        rpc::Dial(socket, {.connect_timeout = options.connect_timeout});
    if (owner.ok()) return *std::move(owner);
    if (Uptime() >= deadline) {
      STOA_RETURN_IF_ERROR(CheckNoClusterUses(folder));
      return absl::FailedPreconditionError(absl::StrCat(
          lock.status().message(), ", and does not answer on ", socket.name()));
    }
    absl::SleepFor(kLockPause);
  }
}

absl::StatusOr<std::unique_ptr<FolderOwner>> FolderOwner::Start(
    const std::string& folder, FolderLock lock, const OpenOptions& options,
    std::optional<rpc::Endpoint> port, auth::Protection protection) {
  RaiseDescriptorLimit();
  std::unique_ptr<FolderOwner> owner(new FolderOwner(std::move(lock)));
  STOA_ASSIGN_OR_RETURN(
      owner->node_,
      LocalNode::Start({.fs = NewPosixFileSystem(folder),
                        .create = options.create,
                        .memory_bytes = MemoryFor(options.memory_bytes)}));
  std::vector<rpc::Endpoint> endpoints;
  if (port) endpoints.push_back(*std::move(port));
  if (options.share) {
    STOA_ASSIGN_OR_RETURN(rpc::Endpoint socket,
                          rpc::Endpoint::UnixSocket(folder, kSocketName));
    endpoints.push_back(std::move(socket));
  }
  if (!endpoints.empty()) {
    rpc::Security security{std::move(protection), [&node = *owner->node_] {
                             return node.RequiresLogin();
                           }};
    STOA_ASSIGN_OR_RETURN(owner->server_,
                          rpc::Server::Start(owner->node_, std::move(endpoints),
                                             {}, std::move(security)));
  }
  return owner;
}

FolderOwner::~FolderOwner() {
  if (const absl::Status status = Stop(); !status.ok()) {
    Log(LogLevel::kError, "closing the database: %s", status.message());
  }
}

Database FolderOwner::database() const { return Connect(node_); }

absl::Status FolderOwner::Stop() {
  if (node_ == nullptr) return absl::OkStatus();
  if (server_ != nullptr) server_->Drain();
  absl::Status status = node_->Stop();
  server_.reset();
  node_.reset();
  return status;
}

}  // namespace stoa
