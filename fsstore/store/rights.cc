#include "fsstore/store/rights.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore::internal {
namespace {

Role RoleIn(const Reached& folder, const Actor& actor, const Reached& child) {
  if (actor.administrator || child.location.home == actor.name) {
    return Role::kHomeOwner;
  }
  const Node& node = child.node;
  const bool is_private = node.is_private() && node.owner != actor.name;
  const Role inherited =
      folder.may.read && !is_private ? folder.role : Role::kNone;
  const Grant* grant = FindGrant(node, actor.name, child.location.home);
  if (grant == nullptr) return inherited;
  return std::max(inherited, grant->access == ShareAccess::kWrite
                                 ? Role::kWriter
                                 : Role::kReader);
}

// All but `remove`, which depends on the folder too.
Allowed Rights(const Actor& actor, const Reached& reached) {
  const Node& node = reached.node;
  const auto mode_has = [&](uint32_t bits) {
    if (node.is_folder()) bits |= 0100;
    return actor.administrator || (node.mode & bits) == bits;
  };
  const Role role = reached.role;
  return {.read = role >= Role::kReader && mode_has(0400),
          .write = role >= Role::kWriter && mode_has(0200),
          .change_mode = role == Role::kHomeOwner ||
                         (role == Role::kWriter && node.owner == actor.name),
          .share = role == Role::kHomeOwner && !node.fixed &&
                   !reached.location.home.empty()};
}

}  // namespace

Reached Reached::Root(const Actor& actor, Node root) {
  Reached reached = {
      .node = std::move(root),
      .location = {.path = "/"},
      .role = actor.administrator ? Role::kHomeOwner : Role::kNone};
  reached.may = Rights(actor, reached);
  return reached;
}

Reached Reached::Home(const Actor& actor, Node home) {
  home.place.name.clear();  // To its user it is "/".
  Reached reached = {.node = std::move(home),
                     .location = {actor.name, HomePath(actor.name)},
                     .role = Role::kHomeOwner};
  reached.may = Rights(actor, reached);
  return reached;
}

Reached Reached::SharedFolder(const std::string& owner) {
  const std::string path =
      absl::StrCat("//", kSharedFolder, owner.empty() ? "" : "/", owner);
  return {.node = {.owner = owner, .mode = 0555},
          .location = {.path = path},
          .may = {.read = true},
          .imaginary = true,
          .alias = owner.empty() ? kSharedFolder : owner};
}

Reached Reached::Down(const Actor& actor, Node child) const {
  Reached reached = {.location = Below(location, child.place.key())};
  if (child.fixed && node.id != RootId()) {
    reached.location.home = child.place.name;
  }
  reached.node = std::move(child);
  reached.role = RoleIn(*this, actor, reached);
  reached.may = Rights(actor, reached);
  reached.may.remove =
      may.write && reached.role >= Role::kWriter && !reached.node.fixed;
  return reached;
}

bool Reached::Holds(const Reached& other) const {
  return location.path == other.location.path ||
         absl::StartsWith(other.location.path, Below(location, "").path);
}

std::string Reached::etag() const {
  if (node.content) return ToHex(node.content->etag);
  return ToHex(absl::ToUnixNanos(node.modified));
}

Info Reached::ToInfo() const& { return Reached(*this).ToInfo(); }

Info Reached::ToInfo() && {
  const bool shared =
      may.share && std::ranges::find(node.grants, location.home,
                                     &Grant::home) != node.grants.end();
  return {.name = name(),
          .type = node.type,
          .id = imaginary ? "" : node.id.ToString(),
          .owner = std::move(node.owner),
          .mode = node.mode,
          .created = node.created,
          .modified = node.modified,
          .size = node.content ? node.content->size : 0,
          .crc32 = node.content && may.read ? node.content->crc32 : 0,
          .etag = etag(),
          .earlier_versions = static_cast<int>(node.versions.size()),
          .shared = shared,
          .may = may,
          .properties = may.read ? std::move(node.properties) : Properties()};
}

std::string HomePath(absl::string_view user) {
  return absl::StrCat("/", kHomesFolder, "/", user);
}

Location Below(const Location& folder, absl::string_view key) {
  return {folder.home,
          absl::StrCat(folder.path, folder.path == "/" ? "" : "/", key)};
}

bool WouldExpose(const Node& file, const Node& other) {
  return file.is_private() &&
         (!other.is_private() || other.owner != file.owner);
}

const Grant* FindGrant(const Node& node, absl::string_view user,
                       absl::string_view home) {
  for (const Grant& grant : node.grants) {
    if (grant.user == user && grant.home == home) return &grant;
  }
  return nullptr;
}

}  // namespace stoa::fsstore::internal
