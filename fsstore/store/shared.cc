// Sharing. The right is a Grant on the node. The way there is a Shortcut in the
// other user's home, which is written first and removed last.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/view.h"
#include "stoa/accounts.h"
#include "stoa/bytes.h"

namespace stoa::fsstore {
namespace {

using internal::Grant;
using internal::Guid;
using internal::Node;
using internal::Reached;
using internal::Shortcut;
using internal::Tree;
namespace rows = internal::rows;

using KeyedShortcuts = std::vector<std::pair<std::string, Shortcut>>;

constexpr int kMaxGrants = 1000;

KeyRange Only(const std::string& key) { return {key, KeyAfter(key)}; }

KeyRange SharedBy(absl::string_view owner, absl::string_view from = "") {
  return {rows::ShortcutKey(owner, from),
          PrefixEnd(rows::ShortcutKey(owner, ""))};
}

std::string KeyOf(const Grant& grant) {
  return rows::ShortcutKey(grant.home,
                           NameKey(grant.label).value_or(grant.label));
}

absl::StatusOr<KeyedShortcuts> LoadShortcuts(const Tree& tree, const Guid& home,
                                             const KeyRange& keys, int limit) {
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      tree.table().Get(rows::Key(home), rows::ShortcutCells(keys, limit)));
  return rows::DecodeShortcuts(row);
}

// Gives the grant the first label that leads to no other node, and makes it
// lead to this one.
absl::Status AddShortcut(const Tree& tree, const Guid& home, const Node& node,
                         Grant& grant) {
  grant.token = internal::NewToken();
  for (int number = 1;; ++number) {
    grant.label = number == 1 ? node.place.name
                              : Varied(node.place.name, absl::StrCat(number));
    STOA_ASSIGN_OR_RETURN(const KeyedShortcuts found,
                          LoadShortcuts(tree, home, Only(KeyOf(grant)), 1));
    std::optional<Shortcut> old;
    if (!found.empty()) old = found.front().second;
    if (old && old->id != node.id) {
      STOA_ASSIGN_OR_RETURN(const std::optional<Node> other,
                            tree.Load(old->id));
      if (other) continue;
    }
    STOA_ASSIGN_OR_RETURN(
        const WriteResult added,
        tree.table().Mutate(rows::SwapShortcut(
            home, KeyOf(grant), old, Shortcut{node.id, grant.token})));
    return added.applied ? absl::OkStatus() : internal::Conflict();
  }
}

}  // namespace

absl::StatusOr<std::optional<Reached>> Files::View::FollowShortcut(
    const std::string& key, const Shortcut& shortcut) const {
  STOA_ASSIGN_OR_RETURN(std::vector<Node> ancestry,
                        tree().Ancestry(shortcut.id));
  if (ancestry.empty()) {
    // From the trash it may come back.
    STOA_ASSIGN_OR_RETURN(const std::optional<Node> node,
                          tree().Load(shortcut.id));
    if (!node) {
      tree()
          .table()
          .Apply(rows::SwapShortcut(start_, key, shortcut, std::nullopt))
          .IgnoreError();
    }
    return std::nullopt;
  }
  Reached reached = ReachByAncestry(std::move(ancestry));
  const Grant* grant =
      internal::FindGrant(reached.node, actor_.name, reached.location.home);
  if (grant == nullptr || KeyOf(*grant) != key) return std::nullopt;
  reached.alias = grant->label;
  reached.may.remove = false;
  return reached;
}

// The first `limit` that count. `next` is a shortcut's key.
absl::StatusOr<PageOf<Reached>> Files::View::Shared(KeyRange keys,
                                                    int limit) const {
  constexpr int kBatch = 32;
  PageOf<Reached> page;
  while (!keys.empty()) {
    STOA_ASSIGN_OR_RETURN(const KeyedShortcuts shortcuts,
                          LoadShortcuts(tree(), start_, keys, kBatch));
    for (const auto& [key, shortcut] : shortcuts) {
      if (std::ssize(page.items) == limit) {
        page.next = key;
        return page;
      }
      STOA_ASSIGN_OR_RETURN(std::optional<Reached> reached,
                            FollowShortcut(key, shortcut));
      if (reached) page.items.push_back(*std::move(reached));
    }
    if (shortcuts.size() < kBatch) break;
    keys.start = KeyAfter(shortcuts.back().first);
  }
  return page;
}

absl::StatusOr<std::optional<Reached>> Files::View::SharedFolder() const {
  if (actor_.administrator) return std::nullopt;
  STOA_ASSIGN_OR_RETURN(const PageOf<Reached> any, Shared({}, 1));
  if (any.items.empty()) return std::nullopt;
  return Reached::SharedFolder("");
}

absl::StatusOr<std::vector<Reached>> Files::View::SharedTrail(
    const Path& path) const {
  const absl::Span<const std::string> names = path.names();
  if (names.size() >= 3) {
    STOA_ASSIGN_OR_RETURN(const std::string label, NameKey(names[2]));
    STOA_ASSIGN_OR_RETURN(PageOf<Reached> found,
                          Shared(Only(rows::ShortcutKey(names[1], label)), 1));
    if (!found.items.empty()) {
      // Nothing looks at the home when the trail is this long.
      std::vector<Reached> trail = {{},
                                    Reached::SharedFolder(""),
                                    Reached::SharedFolder(names[1]),
                                    std::move(found.items.front())};
      if (names.size() == 3) return trail;
      STOA_ASSIGN_OR_RETURN(
          std::vector<Node> nodes,
          tree().Follow(trail.back().node.id, names.subspan(3)));
      STOA_RETURN_IF_ERROR(ExtendTrail(path, std::move(nodes), trail));
      return trail;
    }
  }
  STOA_ASSIGN_OR_RETURN(std::vector<Reached> trail, Trail(Path()));
  STOA_ASSIGN_OR_RETURN(std::optional<Reached> shared, SharedFolder());
  if (!shared) return trail;
  trail.push_back(*std::move(shared));
  if (names.size() == 1) return trail;
  STOA_ASSIGN_OR_RETURN(const PageOf<Reached> any,
                        Shared(SharedBy(names[1]), 1));
  if (!any.items.empty()) trail.push_back(Reached::SharedFolder(names[1]));
  return trail;
}

absl::StatusOr<PageOf<Reached>> Files::View::SharedChildren(
    const Reached& folder, const PageOptions& page) const {
  if (const std::string& owner = folder.node.owner; !owner.empty()) {
    STOA_ASSIGN_OR_RETURN(PageOf<Reached> shared,
                          Shared(SharedBy(owner, page.from), page.limit));
    if (shared.next) shared.next = rows::SplitShortcutKey(*shared.next).second;
    return shared;
  }
  PageOf<Reached> owners;
  for (std::string from = page.from;;) {
    STOA_ASSIGN_OR_RETURN(const PageOf<Reached> first,
                          Shared({.start = from}, 1));
    if (first.items.empty()) return owners;
    const std::string& owner = first.items.front().location.home;
    if (std::ssize(owners.items) == page.limit) {
      owners.next = owner;
      return owners;
    }
    owners.items.push_back(Reached::SharedFolder(owner));
    from = SharedBy(owner).stop;
  }
}

absl::Status Files::ShareWith(const Path& path, absl::string_view user,
                              ShareAccess access) const {
  STOA_RETURN_IF_ERROR(view_->Reach(path, &Allowed::share).status());
  STOA_ASSIGN_OR_RETURN(const std::string name, Accounts::CanonicalName(user));
  STOA_RETURN_IF_ERROR(
      Accounts(view_->store().database).FindUser(name).status());
  STOA_ASSIGN_OR_RETURN(const Guid home, view_->store().Home(name));
  return internal::Retry([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Reached reached,
                          view_->Reach(path, &Allowed::share));
    Grant grant = {name, reached.location.home};
    Node after = reached.node;
    std::erase_if(after.grants, [&](const Grant& g) { return g.user == name; });
    if (name == grant.home || after.grants.size() >= kMaxGrants) {
      return internal::Refusal(
          absl::StatusCode::kInvalidArgument, path,
          name == grant.home
              ? absl::StrCat("it lies in the home of ", name)
              : absl::StrFormat(
                    "it is shared with %d users, which is the limit",
                    kMaxGrants));
    }
    if (const Grant* old = FindGrant(reached.node, name, grant.home)) {
      grant = *old;
    } else {
      STOA_RETURN_IF_ERROR(
          AddShortcut(view_->tree(), home, reached.node, grant));
    }
    grant.access = access;
    after.grants.push_back(std::move(grant));
    std::ranges::sort(after.grants, {}, &Grant::user);
    return view_->tree().Change(reached.node, std::move(after)).status();
  });
}

absl::Status Files::Unshare(const Path& path, absl::string_view user) const {
  STOA_ASSIGN_OR_RETURN(const std::string name, Accounts::CanonicalName(user));
  Grant removed;
  const auto remove = [&](Node& node) {
    const auto grant = std::ranges::find(node.grants, name, &Grant::user);
    if (grant == node.grants.end()) {
      return internal::Refusal(absl::StatusCode::kNotFound, path,
                               "it is not shared with " + name);
    }
    removed = *grant;
    node.grants.erase(grant);
    return absl::OkStatus();
  };
  STOA_ASSIGN_OR_RETURN(const Reached reached,
                        view_->Edit(path, &Allowed::share, remove));
  // One that stays leads nowhere.
  if (const absl::StatusOr<Guid> home = view_->store().Home(name); home.ok()) {
    view_->tree()
        .table()
        .Apply(rows::SwapShortcut(*home, KeyOf(removed),
                                  Shortcut{reached.node.id, removed.token},
                                  std::nullopt))
        .IgnoreError();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Share>> Files::ListShares(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(const Reached reached,
                        view_->Reach(path, &Allowed::share));
  std::vector<Share> shares;
  for (const Grant& grant : reached.node.grants) {
    if (grant.home == reached.location.home) {
      shares.push_back({grant.user, grant.access});
    }
  }
  return shares;
}

}  // namespace stoa::fsstore
