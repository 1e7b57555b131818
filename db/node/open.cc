#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "db/client/connect.h"
#include "db/node/address.h"
#include "db/node/folder_owner.h"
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

}  // namespace

absl::StatusOr<Database> Open(absl::string_view address,
                              const OpenOptions& options) {
  STOA_ASSIGN_OR_RETURN(const std::optional<rpc::Endpoint> server,
                        ParseAddress(address));
  STOA_ASSIGN_OR_RETURN(
      std::shared_ptr<Transport> transport,
      server ? rpc::Dial(*server, {.connect_timeout = options.connect_timeout})
             : OpenFolder(std::string(address), options));
  return Connect(std::move(transport));
}

}  // namespace stoa
