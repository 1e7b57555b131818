#include "db/node/open_folder.h"

#include <utility>
#include <variant>

#include "db/node/folder_owner.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<std::shared_ptr<Transport>> OpenFolder(
    const std::string& folder, const OpenOptions& options) {
  STOA_ASSIGN_OR_RETURN(FolderAccess access, ReachFolder(folder, options));
  auto* const lock = std::get_if<FolderLock>(&access);
  if (lock == nullptr) return std::get<std::shared_ptr<Transport>>(access);
  STOA_ASSIGN_OR_RETURN(const std::shared_ptr<FolderOwner> owner,
                        FolderOwner::Start(folder, std::move(*lock), options));
  return std::shared_ptr<Transport>(owner, &owner->node());
}

}  // namespace stoa
