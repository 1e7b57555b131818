// Changes to several nodes. Each marks a node as Pending, commits with one
// conditional write, and tidies up. The mark says enough for anybody to finish
// or undo it, and undoing makes the commit fail, however late that comes.

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/time/clock.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/tree.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal {
namespace {

using enum Pending::Step;

Node Marked(Node node, Pending pending) {
  node.pending = std::move(pending);
  return node;
}

Entry Claim(const Node& node, const Place& place) {
  Entry claim = node.EntryAt(place);
  claim.tentative = true;
  return claim;
}

// For a step that somebody else may have taken first.
absl::Status UnlessConflict(const absl::Status& status) {
  return IsConflict(status) ? absl::OkStatus() : status;
}

}  // namespace

absl::StatusOr<Node> Tree::Move(const Node& node, const Node& folder,
                                std::string name, Origin origin) const {
  if (folder.Is(kPurging)) return Conflict();
  const Place to = {folder.id, std::move(name), NewToken()};
  STOA_ASSIGN_OR_RETURN(const Node marked,
                        Change(node, Marked(node, {kMoving, to})));

  const absl::Status claimed = Apply(rows::SwapEntry(
      rows::IfUnchanged(folder), to.key(), std::nullopt, Claim(node, to)));
  if (IsConflict(claimed)) {
    STOA_RETURN_IF_ERROR(UndoMove(marked));
    STOA_RETURN_IF_ERROR(ClearName(folder.id, to.key()));
  }
  STOA_RETURN_IF_ERROR(claimed);

  STOA_ASSIGN_OR_RETURN(const std::optional<Node> obstacle,
                        FindObstacle(marked, folder.id));
  if (obstacle) {
    // In this order, so that two moves never wait for each other.
    STOA_RETURN_IF_ERROR(UndoMove(marked));
    if (obstacle->id != node.id) STOA_RETURN_IF_ERROR(Settle(*obstacle));
    return Conflict();
  }

  Node moved = Marked(marked, {kMoved, node.place});
  moved.place = to;
  moved.origin = std::move(origin);
  const absl::StatusOr<Node> committed = Swap(marked, std::move(moved));
  if (IsConflict(committed)) {
    STOA_RETURN_IF_ERROR(ClearName(folder.id, to.key()));
  }
  STOA_RETURN_IF_ERROR(committed.status());
  return FinishMove(*committed).value_or(*committed);
}

// Climbs from `folder` to the top. Returns a node on the way that is being
// moved, or `node` itself if the way is broken.
//
// This is why there is never a loop. Of the moves that would form one, take the
// last to have marked its node. Its climb meets each of the others marked, and
// it gives way, or committed, and is led around the loop to its own node.
absl::StatusOr<std::optional<Node>> Tree::FindObstacle(
    const Node& node, const Guid& folder) const {
  if (!node.is_folder() || folder == node.place.folder) return std::nullopt;
  absl::flat_hash_set<Guid> seen = {node.id};
  for (Guid next = folder; next != RootId() && next != TrashId();) {
    if (!seen.insert(next).second) return node;
    STOA_ASSIGN_OR_RETURN(std::optional<Node> above, Load(next));
    if (!above) return node;
    if (above->Is(kMoving)) return above;
    if (above->fixed) break;
    next = above->place.folder;
  }
  return std::nullopt;
}

absl::Status Tree::UndoMove(const Node& node) const {
  const Place& to = *node.pending->place;
  const absl::Status undone = ClearPending(node).status();
  // The move may have committed instead, and then it needs its entry.
  if (!undone.ok()) return UnlessConflict(undone);
  return UnlessConflict(
      Apply(rows::SwapEntry(RowMutation(rows::Key(to.folder)), to.key(),
                            Claim(node, to), std::nullopt)));
}

absl::StatusOr<Node> Tree::FinishMove(const Node& node) const {
  const Place& from = *node.pending->place;
  std::vector<RowMutation> changes;
  changes.push_back(EntryChange(from, node.EntryAt(from), std::nullopt));
  changes.push_back(
      EntryChange(node.place, Claim(node, node.place), node.entry()));
  for (const auto& result : table_.MutateBatch(std::move(changes))) {
    STOA_RETURN_IF_ERROR(result.status());
  }
  return ClearPending(node);
}

bool Tree::FitToMerge(const Node& source) {
  constexpr int64_t kMaxCarriedBytes = 16 << 20;
  int64_t bytes = 0;
  for (const Content& content : source.Contents()) {
    if (content.cell != 0) bytes += content.size;
  }
  return bytes <= kMaxCarriedBytes;
}

Node Tree::Merged(const Node& source, const Node& target, Ends ends) const {
  Node merged = Marked(target, {.step = kMerged, .other = source.id});
  const bool unchanged = ends == Ends::kAtSourceUnchanged;
  if (!unchanged) {
    merged = WithContent(std::move(merged), *source.content, source.modified);
    merged.properties = source.properties;
  }
  merged.versions.insert(merged.versions.begin(), source.versions.begin(),
                         source.versions.end());
  if (unchanged) KeepAsVersion(source, merged);
  LimitVersions(merged);
  if (ends != Ends::kAtTarget) {
    // With its token, so that the source's entry can simply be handed over.
    merged.pending->place = std::exchange(merged.place, source.place);
    merged.origin.reset();
  }
  merged.unlinked.reset();
  ++merged.revision;
  return merged;
}

// Cells are copied. Blobs stay with their holder until the merge is finished.
absl::StatusOr<Node> Tree::CommitMerge(const Node& source, const Node& target,
                                       Node merged) const {
  RowMutation row = rows::Change(target, merged, {});
  absl::flat_hash_set<Token> wanted;
  for (const Content& content : merged.Contents()) wanted.insert(content.cell);
  for (const Content& content : source.Contents()) {
    if (content.cell == 0 || wanted.erase(content.cell) == 0) continue;
    STOA_ASSIGN_OR_RETURN(const InlineBytes held,
                          LoadBytes(source.id, content));
    rows::SetCell(row, content, held.bytes);
  }
  STOA_RETURN_IF_ERROR(Apply(std::move(row)));
  CountFreed(Release(target, merged));
  return merged;
}

absl::StatusOr<Node> Tree::Merge(const Node& source, const Node& target,
                                 Ends ends) const {
  STOA_RETURN_IF_ERROR(RequireSettled(target));
  STOA_ASSIGN_OR_RETURN(
      const Node marked,
      Change(source, Marked(source, {.step = kMerging,
                                     .other = target.id,
                                     .other_revision = target.revision})));
  absl::StatusOr<Node> committed =
      CommitMerge(source, target, Merged(source, target, ends));
  if (committed.ok()) return FinishMerge(*committed).value_or(*committed);
  SettleNow(marked).IgnoreError();
  if (absl::IsNotFound(committed.status())) {
    // It was undone and the source changed, unless the source is damaged.
    STOA_ASSIGN_OR_RETURN(const std::optional<Node> now, Load(source.id));
    if (!now || now->Contents() != source.Contents()) return Conflict();
    return absl::DataLossError("its content is missing");
  }
  return committed;
}

absl::Status Tree::SettleMerging(const Node& source) const {
  const Pending& merging = *source.pending;
  STOA_ASSIGN_OR_RETURN(std::optional<Node> target, Load(merging.other));
  if (target && target->revision == merging.other_revision) {
    STOA_RETURN_IF_ERROR(Fence(*target));
    STOA_ASSIGN_OR_RETURN(target, Load(merging.other));
  }
  if (target && target->Is(kMerged) && target->pending->other == source.id) {
    return FinishMerge(*target).status();
  }
  // If it was committed and finished, the source is gone and this fails.
  return ClearPending(source).status();
}

absl::StatusOr<Node> Tree::FinishMerge(const Node& target) const {
  if (const std::optional<Place>& left = target.pending->place) {
    STOA_RETURN_IF_ERROR(UnlessConflict(
        Apply(EntryChange(*left, target.EntryAt(*left), std::nullopt))));
  }
  STOA_ASSIGN_OR_RETURN(const std::optional<Node> source,
                        Load(target.pending->other));
  if (source) STOA_RETURN_IF_ERROR(RemoveSource(*source, target));
  return ClearPending(target);
}

absl::Status Tree::RemoveSource(const Node& source, const Node& target) const {
  for (const Content& content : source.Contents()) {
    const std::optional<Blob>& blob = content.blob;
    if (!blob || !target.RefersTo(blob->id)) continue;
    STOA_ASSIGN_OR_RETURN(const std::optional<std::string> holder,
                          blobs_.Holder(blob->id));
    if (holder && HolderId(*holder) == source.id) {
      STOA_RETURN_IF_ERROR(blobs_.HandOver(blob->id, *holder, Holder(target)));
    }
  }
  const std::optional<Entry> heir =
      target.pending->place ? std::optional(target.entry()) : std::nullopt;
  STOA_RETURN_IF_ERROR(
      UnlessConflict(Apply(EntryChange(source.place, source.entry(), heir))));
  return DeleteRow(RowMutation(rows::Key(source.id)), source);
}

absl::StatusOr<Node> Tree::ClearPending(const Node& node) const {
  Node settled = node;
  settled.pending.reset();
  return Swap(node, std::move(settled));
}

RowMutation Tree::EntryChange(const Place& place, const Entry& from,
                              const std::optional<Entry>& to) const {
  return rows::SwapEntry(RowMutation(rows::Key(place.folder)), place.key(),
                         from, to)
      .Add(rows::Touch(options_.now()));
}

absl::Status Tree::Settle(const Node& node) const {
  if (node.Is(kMoving) || node.Is(kMerging)) {
    // Mostly its server is alive, and about to commit.
    const absl::Time deadline = absl::Now() + options_.patience;
    for (int round = 2; absl::Now() < deadline && BackOff(round); ++round) {
      STOA_ASSIGN_OR_RETURN(const std::optional<Node> now, Load(node.id));
      if (!now || now->revision != node.revision) return absl::OkStatus();
    }
  }
  return SettleNow(node);
}

absl::Status Tree::SettleNow(const Node& node) const {
  if (node.Is(kMoving)) return UndoMove(node);
  if (node.Is(kMoved)) return UnlessConflict(FinishMove(node).status());
  if (node.Is(kMerging)) return UnlessConflict(SettleMerging(node));
  if (node.Is(kMerged)) return UnlessConflict(FinishMerge(node).status());
  return absl::OkStatus();
}

absl::Status Tree::ClearName(const Guid& folder, absl::string_view key) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<Entry> entry,
                        LoadEntry(folder, key));
  if (!entry) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(const std::optional<Node> node, Load(*entry));
  if (node && node->place.token == entry->token) return absl::OkStatus();
  if (node && node->Is(kMoving) &&
      node->pending->place->token == entry->token) {
    return Settle(*node);
  }
  // A node is marked before it claims a name, so this token is past for good.
  return UnlessConflict(Apply(rows::SwapEntry(RowMutation(rows::Key(folder)),
                                              key, entry, std::nullopt)));
}

}  // namespace stoa::fsstore::internal
