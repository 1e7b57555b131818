// Looking at nodes, making folders, and changing what is noted on a node.

#include "fsstore/store/files.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Node;
using internal::Reached;
using internal::Target;

std::string KeyOrSelf(const std::string& name) {
  return NameKey(name).value_or(name);
}

// Puts kSharedFolder into a page of the home, if that is the page for it.
absl::Status AddSharedFolder(const Files::View& view,
                             const PageOptions& options, PageOf<Info>& page) {
  if (!KeyRange{options.from, page.next.value_or("")}.Contains(kSharedFolder)) {
    return absl::OkStatus();
  }
  STOA_ASSIGN_OR_RETURN(const std::optional<Reached> shared,
                        view.SharedFolder());
  if (!shared) return absl::OkStatus();
  const auto later = std::ranges::partition_point(
      page.items,
      [](const Info& i) { return KeyOrSelf(i.name) < kSharedFolder; });
  page.items.insert(later, shared->ToInfo());
  if (std::ssize(page.items) > options.limit) {
    page.next = KeyOrSelf(page.items.back().name);
    page.items.pop_back();
  }
  return absl::OkStatus();
}

absl::StatusOr<Info> MakeOneFolder(const Files::View& view, const Path& path,
                                   uint32_t mode, bool may_exist) {
  return internal::Retry([&]() -> absl::StatusOr<Info> {
    STOA_ASSIGN_OR_RETURN(const Target target, view.Aim(path));
    if (const std::optional<Reached>& existing = target.existing) {
      if (may_exist && existing->node.is_folder()) return existing->ToInfo();
      return Taken(path, existing->node);
    }
    STOA_RETURN_IF_ERROR(RequireRoom(target, path));
    STOA_ASSIGN_OR_RETURN(
        Node made,
        view.tree().Create(target.folder.node, path.name(),
                           view.NewNode(target.folder, NodeType::kFolder, mode),
                           {}));
    return view.Wrote(target, std::move(made)).info;
  });
}

}  // namespace

Files::Files(std::shared_ptr<const View> view) : view_(std::move(view)) {}

absl::StatusOr<Info> Files::Stat(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(Reached reached, view_->Reach(path));
  return std::move(reached).ToInfo();
}

absl::StatusOr<PageOf<Info>> Files::List(const Path& folder,
                                         const PageOptions& page) const {
  STOA_RETURN_IF_ERROR(internal::CheckPage(page));
  STOA_ASSIGN_OR_RETURN(const Reached reached,
                        view_->Reach(folder, &Allowed::read));
  STOA_RETURN_IF_ERROR(RequireType(reached, NodeType::kFolder, folder));
  const PageOptions by_key = {KeyOrSelf(page.from), page.limit};
  STOA_ASSIGN_OR_RETURN(PageOf<Reached> children,
                        view_->Children(reached, by_key));
  PageOf<Info> listing = {.next = std::move(children.next)};
  listing.items.reserve(children.items.size());
  for (Reached& child : children.items) {
    listing.items.push_back(std::move(child).ToInfo());
  }
  if (folder.is_root()) {
    STOA_RETURN_IF_ERROR(AddSharedFolder(*view_, by_key, listing));
  }
  return listing;
}

absl::StatusOr<Location> Files::Locate(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(const Target target, view_->Aim(path));
  if (target.existing) return target.existing->location;
  return internal::Below(target.folder.location, KeyOrSelf(path.name()));
}

absl::StatusOr<Info> Files::MakeFolder(const Path& folder,
                                       const FolderOptions& options) const {
  STOA_RETURN_IF_ERROR(internal::CheckMode(options.mode));
  const auto make = [&] {
    return MakeOneFolder(*view_, folder, options.mode, options.parents);
  };
  absl::StatusOr<Info> made = make();
  if (!options.parents || !absl::IsFailedPrecondition(made.status())) {
    return made;
  }
  for (size_t count = 1; count < folder.names().size(); ++count) {
    const absl::Status parent =
        MakeOneFolder(*view_, folder.Prefix(count), FolderOptions().mode,
                      /*may_exist=*/true)
            .status();
    if (!absl::IsAlreadyExists(parent)) STOA_RETURN_IF_ERROR(parent);
  }
  return make();
}

absl::Status Files::SetMode(const Path& path, uint32_t mode) const {
  STOA_RETURN_IF_ERROR(internal::CheckMode(mode));
  const auto set = [mode](Node& node) {
    node.mode = mode;
    return absl::OkStatus();
  };
  return view_->Edit(path, &Allowed::change_mode, set).status();
}

absl::Status Files::SetModified(const Path& path, absl::Time modified) const {
  const auto set = [modified](Node& node) {
    node.modified = modified;
    return absl::OkStatus();
  };
  return view_->Edit(path, &Allowed::write, set).status();
}

absl::Status Files::ChangeProperties(
    const Path& path,
    const std::map<std::string, std::optional<std::string>>& changes) const {
  const auto change = [&](Node& node) {
    for (const auto& [name, value] : changes) {
      node.properties.erase(name);
      if (value) node.properties.emplace(name, *value);
    }
    int64_t bytes = 0;
    for (const auto& [name, value] : node.properties) {
      bytes += std::ssize(name) + std::ssize(value);
    }
    if (bytes <= kMaxPropertyBytes) return absl::OkStatus();
    return internal::Refusal(
        absl::StatusCode::kResourceExhausted, path,
        absl::StrFormat(
            "its properties would take %d bytes, and the limit is %d", bytes,
            kMaxPropertyBytes));
  };
  return view_->Edit(path, &Allowed::write, change).status();
}

}  // namespace stoa::fsstore
