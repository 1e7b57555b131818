// The trash is one folder for all homes. Deleting and restoring are moves, and
// an item's name there is its id: the home, then the time counted down.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/view.h"
#include "stoa/bytes.h"

namespace stoa::fsstore {
namespace {

using internal::Node;
using internal::Reached;
using internal::TrashId;
using internal::Tree;

std::string IdPrefix(absl::string_view home) { return absl::StrCat(home, ":"); }

std::string NewId(absl::string_view home, absl::Time now) {
  return absl::StrCat(IdPrefix(home), internal::ToHex(~absl::ToUnixNanos(now)),
                      internal::ToHex(internal::NewToken()));
}

// The ids that the actor may see.
KeyRange OwnIds(const internal::Actor& actor) {
  if (actor.administrator) return {};
  return {IdPrefix(actor.name), PrefixEnd(IdPrefix(actor.name))};
}

absl::StatusOr<Node> FindItem(const Files::View& view, absl::string_view id) {
  if (OwnIds(view.actor()).Contains(id) && NameKey(id).ok()) {
    STOA_ASSIGN_OR_RETURN(std::optional<Node> item,
                          view.tree().Child(TrashId(), id));
    if (item && item->origin) return *std::move(item);
  }
  return absl::NotFoundError(
      absl::StrCat("the trash holds no item '", Shown(id), "'"));
}

// What the actor calls a location in the actor's own reach.
absl::StatusOr<Path> PathOf(const internal::Actor& actor,
                            absl::string_view location) {
  if (!actor.administrator) {
    absl::ConsumePrefix(&location, internal::HomePath(actor.name));
  }
  return Path::Parse(absl::StrCat("/", location));
}

// The folder that an item goes back to.
absl::StatusOr<Reached> FindWayBack(const Files::View& view, const Node& item) {
  const std::string home = item.place.name.substr(0, item.place.name.find(':'));
  STOA_ASSIGN_OR_RETURN(std::vector<Node> ancestry,
                        view.tree().Ancestry(item.origin->folder));
  if (!ancestry.empty() && ancestry.size() <= kMaxPathNames) {
    Reached folder = view.ReachByAncestry(std::move(ancestry));
    if (folder.location.home == home && folder.may.write) return folder;
  }
  const bool from_above = view.actor().administrator && !home.empty();
  STOA_ASSIGN_OR_RETURN(
      const Path path,
      Path::Parse(from_above ? internal::HomePath(home) : "/"));
  return view.Reach(path, &Allowed::write);
}

}  // namespace

absl::Status Files::View::MoveToTrash(const Reached& reached) const {
  internal::Origin origin = Departure(reached.node);
  origin.location = reached.location.path;
  std::string id = NewId(reached.location.home, origin.time);
  STOA_ASSIGN_OR_RETURN(const std::optional<Node> trash,
                        tree().Load(TrashId()));
  if (!trash) return absl::DataLossError("the trash has no row");
  return tree()
      .Move(reached.node, *trash, std::move(id), std::move(origin))
      .status();
}

absl::Status Files::Delete(const Path& path,
                           const DeleteOptions& options) const {
  return internal::Retry([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Reached reached,
                          view_->Reach(path, &Allowed::remove));
    STOA_RETURN_IF_ERROR(RequireEtag(reached, options.if_etag, path));
    STOA_ASSIGN_OR_RETURN(const std::optional<Node> successor,
                          view_->FindSuccessor(reached));
    if (!successor) return view_->MoveToTrash(reached);
    return view_->tree()
        .Merge(*successor, reached.node, Tree::Ends::kAtSource)
        .status();
  });
}

absl::StatusOr<PageOf<TrashItem>> Files::ListTrash(
    const PageOptions& page) const {
  STOA_RETURN_IF_ERROR(internal::CheckPage(page));
  const Tree& tree = view_->tree();
  STOA_ASSIGN_OR_RETURN(
      PageOf<Node> nodes,
      tree.Children(TrashId(), OwnIds(view_->actor()).Intersect({page.from}),
                    page.limit));
  STOA_ASSIGN_OR_RETURN(const Retention retention, tree.LoadRetention());
  PageOf<TrashItem> trash = {.next = std::move(nodes.next)};
  for (const Node& node : nodes.items) {
    if (!node.origin) continue;
    const internal::Origin& origin = *node.origin;
    trash.items.push_back(
        {.id = node.place.name,
         .path = PathOf(view_->actor(), origin.location).value_or(Path()),
         .type = node.type,
         .size = node.content ? node.content->size : 0,
         .deleted = origin.time,
         .deleted_by = origin.user,
         .expires = origin.time + retention.keep_trash});
  }
  return trash;
}

absl::StatusOr<Path> Files::Restore(absl::string_view trash_id) const {
  const Tree& tree = view_->tree();
  return internal::Retry([&]() -> absl::StatusOr<Path> {
    STOA_ASSIGN_OR_RETURN(const Node item, FindItem(*view_, trash_id));
    STOA_ASSIGN_OR_RETURN(const Reached folder, FindWayBack(*view_, item));
    STOA_ASSIGN_OR_RETURN(
        const std::string name,
        FreeName(tree, folder.node, item.origin->name, "restored"));
    STOA_ASSIGN_OR_RETURN(const Path parent,
                          PathOf(view_->actor(), folder.location.path));
    STOA_RETURN_IF_ERROR(
        tree.Move(item, folder.node, name, view_->Departure(item)).status());
    return parent.Child(name);
  });
}

absl::Status Files::Purge(absl::string_view trash_id) const {
  return internal::Retry([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Node item, FindItem(*view_, trash_id));
    return view_->tree().Purge(item);
  });
}

absl::Status Files::EmptyTrash() const {
  for (PageOptions page;;) {
    STOA_ASSIGN_OR_RETURN(const PageOf<TrashItem> trash, ListTrash(page));
    const auto purge = [&](size_t i) {
      const absl::Status purged = Purge(trash.items[i].id);
      return absl::IsNotFound(purged) ? absl::OkStatus() : purged;
    };
    STOA_RETURN_IF_ERROR(internal::InParallel(trash.items.size(), purge));
    if (!trash.next) return absl::OkStatus();
    page.from = *trash.next;
  }
}

}  // namespace stoa::fsstore
