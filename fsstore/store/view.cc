#include "fsstore/store/view.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fsstore/store/concurrency.h"

namespace stoa::fsstore {
namespace internal {
namespace {

absl::string_view WhyNot(const Reached& reached, bool Allowed::*right) {
  if (reached.imaginary) return "it only lists what others share";
  if (reached.role == Role::kNone) return "it is private";
  if (right == &Allowed::read) return "its mode does not allow reading";
  if (right == &Allowed::change_mode) {
    return "only its owner can change its mode";
  }
  if (right == &Allowed::share) {
    return "only what lies in a home can be shared, and only by that user";
  }
  if (reached.role == Role::kReader) return "it is shared for reading only";
  if (right == &Allowed::write) return "its mode does not allow writing";
  if (reached.node.fixed) return "this folder cannot be moved or deleted";
  return reached.alias.empty()
             ? "its folder does not allow changes"
             : "only the user who shares it can move or delete it";
}

absl::string_view TypeName(const Node& node) {
  return node.is_folder() ? "folder" : "file";
}

}  // namespace

absl::Status Refusal(absl::StatusCode code, const Path& path,
                     absl::string_view reason) {
  return {code, absl::StrCat(path.ToString(), ": ", reason)};
}

absl::Status Taken(const Path& path, const Node& by) {
  return Refusal(absl::StatusCode::kAlreadyExists, path,
                 absl::StrCat("a ", TypeName(by), " with this name exists"));
}

absl::Status Require(const Reached& reached, bool Allowed::*right,
                     const Path& path) {
  if (reached.may.*right) return absl::OkStatus();
  return Refusal(absl::StatusCode::kPermissionDenied, path,
                 WhyNot(reached, right));
}

absl::Status RequireRoom(const Target& target, const Path& path) {
  if (target.folder.is_home() && path.name() == kSharedFolder) {
    return Refusal(absl::StatusCode::kPermissionDenied, path,
                   "this name is kept for what others share");
  }
  return Require(target.folder, &Allowed::write, path.parent());
}

absl::Status RequireType(const Reached& reached, NodeType type,
                         const Path& path) {
  if (reached.node.type == type) return absl::OkStatus();
  return Refusal(absl::StatusCode::kFailedPrecondition, path,
                 type == NodeType::kFile ? "it is a folder, not a file"
                                         : "it is a file, not a folder");
}

absl::Status RequireEtag(const Reached& reached,
                         const std::optional<std::string>& etag,
                         const Path& path) {
  if (!etag || *etag == reached.etag()) return absl::OkStatus();
  return Refusal(absl::StatusCode::kAborted, path,
                 "it has changed since it was read");
}

absl::Status CheckMode(uint32_t mode) {
  if (mode <= kModeBits) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("mode %#o is above %#o", mode, kModeBits));
}

absl::Status CheckPage(const PageOptions& page) {
  if (page.limit >= 1 && page.limit <= kMaxPageItems) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "a page has 1 to %d items, not %d", kMaxPageItems, page.limit));
}

absl::StatusOr<std::string> FreeName(const Tree& tree, const Node& folder,
                                     const std::string& name,
                                     absl::string_view remark) {
  Place place = {.name = name};
  for (int number = 1;; ++number) {
    STOA_ASSIGN_OR_RETURN(const std::optional<Node> taken,
                          tree.Child(folder.id, place.key()));
    const bool reserved = folder.fixed && place.name == kSharedFolder;
    if (!taken && !reserved) return place.name;
    place.name = Varied(name, number == 1 ? std::string(remark)
                                          : absl::StrCat(remark, " ", number));
  }
}

}  // namespace internal

using internal::Reached;
using internal::Refusal;

absl::StatusOr<std::vector<Reached>> Files::View::Trail(
    const Path& path) const {
  if (!actor_.administrator && !path.is_root() &&
      path.names().front() == kSharedFolder) {
    return SharedTrail(path);
  }
  STOA_ASSIGN_OR_RETURN(std::vector<Node> nodes,
                        tree().Follow(start_, path.names()));
  if (nodes.empty()) return absl::DataLossError("the folder / has no row");
  std::vector<Reached> trail;
  trail.reserve(nodes.size());
  const auto start = actor_.administrator ? Reached::Root : Reached::Home;
  trail.push_back(start(actor_, std::move(nodes.front())));
  STOA_RETURN_IF_ERROR(ExtendTrail(path, std::move(nodes), trail));
  return trail;
}

// The first of `nodes` is the last of `trail`.
absl::Status Files::View::ExtendTrail(const Path& path, std::vector<Node> nodes,
                                      std::vector<Reached>& trail) const {
  for (size_t i = 1; trail.size() <= path.names().size(); ++i) {
    const Reached& folder = trail.back();
    // Whether or not the name is there, which is the folder's secret too.
    if (folder.node.is_folder() && !folder.may.read) {
      return Require(folder, &Allowed::read, path.Prefix(trail.size() - 1));
    }
    if (i >= nodes.size()) break;
    trail.push_back(folder.Down(actor_, std::move(nodes[i])));
  }
  return absl::OkStatus();
}

absl::StatusOr<Reached> Files::View::Reach(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(std::vector<Reached> trail, Trail(path));
  if (trail.size() > path.names().size()) return std::move(trail.back());
  return Refusal(absl::StatusCode::kNotFound, path.Prefix(trail.size()),
                 "no such file or folder");
}

absl::StatusOr<Reached> Files::View::Reach(const Path& path,
                                           bool Allowed::*right) const {
  STOA_ASSIGN_OR_RETURN(Reached reached, Reach(path));
  STOA_RETURN_IF_ERROR(Require(reached, right, path));
  return reached;
}

absl::StatusOr<internal::Target> Files::View::Aim(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(std::vector<Reached> trail, Trail(path));
  Target target;
  if (trail.size() > path.names().size()) {
    target.existing = std::move(trail.back());
    trail.pop_back();
    if (path.is_root()) return target;
  }
  target.folder = std::move(trail.back());
  if (!target.folder.node.is_folder()) {
    return RequireType(target.folder, NodeType::kFolder,
                       path.Prefix(trail.size() - 1));
  }
  if (trail.size() == path.names().size()) return target;
  return Refusal(absl::StatusCode::kFailedPrecondition,
                 path.Prefix(trail.size()), "no such folder");
}

Reached Files::View::ReachByAncestry(std::vector<Node> ancestry) const {
  Reached reached = Reached::Root(actor_, std::move(ancestry.front()));
  for (size_t i = 1; i < ancestry.size(); ++i) {
    reached = reached.Down(actor_, std::move(ancestry[i]));
  }
  return reached;
}

absl::StatusOr<PageOf<Reached>> Files::View::Children(
    const Reached& folder, const PageOptions& page) const {
  if (folder.imaginary) return SharedChildren(folder, page);
  STOA_ASSIGN_OR_RETURN(
      PageOf<Node> nodes,
      tree().Children(folder.node.id, {.start = page.from}, page.limit));
  PageOf<Reached> children = {.next = std::move(nodes.next)};
  children.items.reserve(nodes.items.size());
  for (Node& node : nodes.items) {
    children.items.push_back(folder.Down(actor_, std::move(node)));
  }
  return children;
}

absl::StatusOr<Reached> Files::View::Edit(
    const Path& path, bool Allowed::*right,
    absl::FunctionRef<absl::Status(Node&)> edit) const {
  return internal::Retry([&]() -> absl::StatusOr<Reached> {
    STOA_ASSIGN_OR_RETURN(Reached reached, Reach(path, right));
    Node after = reached.node;
    STOA_RETURN_IF_ERROR(edit(after));
    STOA_ASSIGN_OR_RETURN(reached.node,
                          tree().Change(reached.node, std::move(after)));
    return reached;
  });
}

internal::Node Files::View::NewNode(const Reached& folder, NodeType type,
                                    uint32_t mode) const {
  const std::string& home = folder.location.home;
  return tree().NewNode(
      type, actor_.administrator && !home.empty() ? home : actor_.name, mode);
}

internal::Origin Files::View::Departure(const Node& node) const {
  return {.folder = node.place.folder,
          .name = node.place.name,
          .time = now(),
          .user = actor_.name};
}

Written Files::View::Wrote(const Target& target, Node node) const {
  Reached reached;
  if (target.folder.imaginary) {
    reached = *target.existing;
    reached.node = std::move(node);
  } else {
    reached = target.folder.Down(actor_, std::move(node));
  }
  return {std::move(reached).ToInfo(), target.existing.has_value()};
}

}  // namespace stoa::fsstore
