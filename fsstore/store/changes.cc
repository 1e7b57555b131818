// Changes to one node. A create writes the node's row first, and commits by
// adding the entry to the folder's.

#include <utility>

#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/tree.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal {

absl::Status GivenUp() {
  return absl::UnavailableError(
      "it stood still for so long that it was given up; start it again");
}

absl::Status Tree::Apply(RowMutation mutation) const {
  const absl::Status applied = table_.Apply(std::move(mutation));
  return absl::IsAborted(applied) ? Conflict() : applied;
}

absl::StatusOr<Node> Tree::Swap(const Node& before, Node after,
                                absl::string_view bytes) const {
  after.revision = before.revision + 1;
  STOA_RETURN_IF_ERROR(Apply(rows::Change(before, after, bytes)));
  return after;
}

absl::Status Tree::Fence(const Node& node) const {
  const absl::Status raised = Swap(node, node).status();
  return IsConflict(raised) ? absl::OkStatus() : raised;
}

absl::Status Tree::RequireSettled(const Node& node) const {
  if (!node.pending) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(Settle(node));
  return Conflict();
}

std::string Tree::Holder(const Node& node) {
  return rows::Key(node.id) + EncodeInt64(node.revision);
}

std::optional<Guid> Tree::HolderId(absl::string_view holder) {
  return Guid::FromBytes(holder.substr(0, Guid::kBytes));
}

absl::Status Tree::MakeTops() const {
  // The root comes last: a store that has it has both.
  for (const Guid& id : {TrashId(), RootId()}) {
    Node top = NewNode(NodeType::kFolder, "root", 0755);
    top.id = id;
    top.place.folder = id;
    top.fixed = true;
    STOA_RETURN_IF_ERROR(table_.Mutate(rows::Create(top, {})).status());
  }
  return absl::OkStatus();
}

Node Tree::NewNode(NodeType type, std::string owner, uint32_t mode) const {
  const absl::Time now = options_.now();
  return {.id = Guid::Random(),
          .type = type,
          .owner = std::move(owner),
          .mode = mode,
          .created = now,
          .modified = now};
}

absl::StatusOr<Node> Tree::Create(const Node& folder, std::string name,
                                  Node node, absl::string_view bytes) const {
  STOA_ASSIGN_OR_RETURN(
      Node staged, Stage(folder.id, std::move(name), std::move(node), bytes));
  const absl::Status linked = Link(folder, staged);
  if (IsConflict(linked)) {
    // Its blob stays, for the caller's next attempt.
    STOA_RETURN_IF_ERROR(Apply(rows::IfUnchanged(staged).DeleteRow()));
  }
  STOA_RETURN_IF_ERROR(linked);
  return staged;
}

absl::StatusOr<Node> Tree::Stage(const Guid& folder, std::string name,
                                 Node node, absl::string_view bytes) const {
  node.place = {folder, std::move(name), NewToken()};
  node.unlinked = node.created;
  STOA_RETURN_IF_ERROR(table_.Apply(rows::Create(node, bytes)));
  // Only now: a blob whose holder has no row can be reclaimed at once.
  if (node.content && node.content->blob) {
    STOA_RETURN_IF_ERROR(blobs_.Claim(node.content->blob->id, Holder(node)));
  }
  return node;
}

// `folder` must have been read before the last write to `staged`. Then whoever
// would purge that has either fenced this revision of the folder, or fails.
absl::Status Tree::Link(const Node& folder, Node& staged) const {
  if (folder.Is(Pending::Step::kPurging)) return Conflict();
  const std::string key = staged.place.key();
  const absl::Status linked =
      Apply(rows::SwapEntry(rows::IfUnchanged(folder), key, {}, staged.entry())
                .Add(rows::Touch(options_.now())));
  if (IsConflict(linked)) STOA_RETURN_IF_ERROR(ClearName(folder.id, key));
  STOA_RETURN_IF_ERROR(linked);
  Remember(folder.id, key, staged.id);
  // This only lets Check tell a lost entry from one that was never made. If it
  // is lost itself, upkeep does it again.
  table_.MutateAsync(rows::MarkLinked(staged.id), [](const auto&) {},
                     {.durability = Durability::kAsyncWal});
  return absl::OkStatus();
}

absl::Status Tree::KeepStaged(Node& staged) const {
  Node kept = staged;
  kept.unlinked = options_.now();
  absl::StatusOr<Node> swapped = Swap(staged, std::move(kept));
  while (IsConflict(swapped)) {
    // Upkeep raises the revision of a folder to fence what is staged in it.
    STOA_ASSIGN_OR_RETURN(const std::optional<Node> now, Load(staged.id));
    if (!now || now->pending) return GivenUp();
    kept = *now;
    kept.unlinked = options_.now();
    swapped = Swap(*now, std::move(kept));
  }
  STOA_ASSIGN_OR_RETURN(staged, std::move(swapped));
  return absl::OkStatus();
}

absl::StatusOr<Node> Tree::Change(const Node& before, Node after,
                                  absl::string_view bytes) const {
  STOA_RETURN_IF_ERROR(RequireSettled(before));
  after.unlinked.reset();  // The caller found it through its entry.
  if (after.content && after.content->blob &&
      !before.RefersTo(after.content->blob->id)) {
    STOA_RETURN_IF_ERROR(blobs_.Claim(after.content->blob->id, Holder(before)));
  }
  STOA_ASSIGN_OR_RETURN(Node changed, Swap(before, std::move(after), bytes));
  CountFreed(Release(before, changed));
  return changed;
}

void Tree::KeepAsVersion(const Node& replaced, Node& file) const {
  if (replaced.content->size == 0) return;
  file.versions.insert(file.versions.begin(),
                       {*replaced.content, replaced.modified, options_.now()});
}

Node Tree::WithContent(Node file, Content content, absl::Time modified) const {
  KeepAsVersion(file, file);
  LimitVersions(file);
  content.etag = NewToken();
  file.content = std::move(content);
  file.modified = modified;
  return file;
}

}  // namespace stoa::fsstore::internal
