// Removing for good. A folder is marked before it is emptied, which stops new
// entries, and its row goes last. A blob goes after the last reference to it.

#include <algorithm>
#include <utility>

#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/tree.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal {
namespace {

using enum Pending::Step;

// What a node's row takes beside its content, roughly.
constexpr int64_t kNodeBytes = 500;

}  // namespace

absl::StatusOr<Node> Tree::MarkPurging(const Node& node) const {
  if (node.Is(kPurging)) return node;
  Node marked = node;
  marked.pending = {.step = kPurging};
  return Change(node, std::move(marked));
}

absl::Status Tree::Purge(const Node& node) const {
  STOA_ASSIGN_OR_RETURN(const Node marked, MarkPurging(node));
  struct Visit {
    Guid folder;
    std::optional<std::string> from = "";
  };
  // Moves can make a tree too deep for recursion.
  std::vector<Visit> stack;
  if (node.is_folder()) stack.push_back({node.id});
  while (!stack.empty()) {
    Visit& top = stack.back();
    if (top.from) {
      std::vector<Guid> folders;
      STOA_ASSIGN_OR_RETURN(top.from,
                            PurgePage(top.folder, *top.from, folders));
      for (const Guid& folder : folders) stack.push_back({folder});
      continue;
    }
    if (top.folder != node.id) {
      STOA_RETURN_IF_ERROR(DeleteRow(RowMutation(rows::Key(top.folder)), {}));
    }
    stack.pop_back();
  }
  STOA_RETURN_IF_ERROR(
      table_.Mutate(EntryChange(node.place, node.entry(), std::nullopt))
          .status());
  return DeleteRow(RowMutation(rows::Key(node.id)), marked);
}

// Removes the files of one page and marks its folders. Returns the next page.
absl::StatusOr<std::optional<std::string>> Tree::PurgePage(
    const Guid& folder, const std::string& from,
    std::vector<Guid>& folders) const {
  STOA_ASSIGN_OR_RETURN(const PageOf<KeyedEntry> page,
                        LoadEntries(folder, {.start = from}, kPageEntries));
  auto nodes = LoadAll(page.items);
  std::vector<std::optional<Guid>> marked(nodes.size());
  STOA_RETURN_IF_ERROR(InParallel(nodes.size(), [&](size_t i) -> absl::Status {
    const auto& [key, entry] = page.items[i];
    STOA_RETURN_IF_ERROR(nodes[i].status());
    std::optional<Node>& child = *nodes[i];
    if (child && child->place.token != entry.token) child.reset();
    STOA_ASSIGN_OR_RETURN(marked[i], PurgeChild(folder, key, std::move(child)));
    return absl::OkStatus();
  }));
  for (const std::optional<Guid>& id : marked) {
    if (id) folders.push_back(*id);
  }
  return page.next;
}

// Returns the child if it is a folder, which is then marked. Afterwards nothing
// else can come to lie under this name. `child` saves a read, if it is known.
absl::StatusOr<std::optional<Guid>> Tree::PurgeChild(
    const Guid& folder, const std::string& key,
    std::optional<Node> child) const {
  return Retry([&]() -> absl::StatusOr<std::optional<Guid>> {
    std::optional<Node> node = std::exchange(child, std::nullopt);
    if (!node) {
      STOA_RETURN_IF_ERROR(ClearName(folder, key));
      STOA_ASSIGN_OR_RETURN(const std::optional<Entry> entry,
                            LoadEntry(folder, key));
      if (!entry) return std::nullopt;
      STOA_ASSIGN_OR_RETURN(node, Load(*entry));
      if (!node || node->place.token != entry->token) return Conflict();
    }
    if (node->is_folder()) {
      STOA_RETURN_IF_ERROR(MarkPurging(*node).status());
      return node->id;
    }
    if (!node->Is(kPurging)) STOA_RETURN_IF_ERROR(RequireSettled(*node));
    STOA_RETURN_IF_ERROR(DeleteRow(rows::IfUnchanged(*node), *node));
    return std::nullopt;
  });
}

absl::Status Tree::DeleteRow(RowMutation condition, const Node& node) const {
  STOA_RETURN_IF_ERROR(Apply(condition.DeleteRow()));
  CountFreed(kNodeBytes + Release(node, {}));
  return absl::OkStatus();
}

absl::StatusOr<bool> Tree::PurgeIfUnlinked(const Node& node) const {
  const std::string key = node.place.key();
  STOA_ASSIGN_OR_RETURN(const std::optional<Node> folder,
                        Load(node.place.folder));
  STOA_ASSIGN_OR_RETURN(const std::optional<Entry> entry,
                        LoadEntry(node.place.folder, key));
  if (entry && entry->id == node.id) {
    STOA_RETURN_IF_ERROR(table_.Apply(rows::MarkLinked(node.id)));
    return false;
  }
  if (folder) {
    Node fenced = *folder;
    ++fenced.revision;
    STOA_RETURN_IF_ERROR(Apply(
        rows::Change(*folder, fenced, {}).Add(rows::IfEntryIs(key, entry))));
  }
  // If it was linked and has moved on since, its revision has changed.
  STOA_RETURN_IF_ERROR(Purge(node));
  return true;
}

int64_t Tree::Release(const Node& before, const Node& after) const {
  int64_t cell_bytes = 0;
  std::vector<Content> kept = after.Contents();
  for (const Content& content : before.Contents()) {
    if (std::ranges::any_of(kept, [&](const Content& other) {
          return other.SharesStorageWith(content);
        })) {
      continue;
    }
    kept.push_back(content);  // A restored version is there twice.
    if (content.blob) {
      ReclaimBlob(content.blob->id).IgnoreError();  // Or else upkeep will.
    } else {
      cell_bytes += content.size;
    }
  }
  return cell_bytes;
}

absl::Status Tree::ReclaimBlob(const Guid& blob) const {
  const auto check = [this](const Guid& id, absl::string_view holder) {
    return HolderRefersTo(id, holder);
  };
  STOA_ASSIGN_OR_RETURN(const auto reclaimed, blobs_.Reclaim(blob, check));
  CountFreed(reclaimed.bytes);
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Tree::SweepBlobs() const {
  const auto check = [this](const Guid& id, absl::string_view holder) {
    const absl::StatusOr<bool> refers = HolderRefersTo(id, holder);
    // A damaged node keeps its blobs, and does not hold up the others.
    return absl::IsDataLoss(refers.status()) ? true : refers;
  };
  STOA_ASSIGN_OR_RETURN(const auto reclaimed, blobs_.Sweep(check));
  CountFreed(reclaimed.bytes);
  return reclaimed.blobs;
}

absl::StatusOr<bool> Tree::HolderRefersTo(const Guid& blob,
                                          absl::string_view holder) const {
  const std::optional<Guid> id = HolderId(holder);
  if (!id) return true;
  STOA_ASSIGN_OR_RETURN(std::optional<Node> node, Load(*id));
  if (node && !node->RefersTo(blob) && Holder(*node) == holder) {
    STOA_RETURN_IF_ERROR(Fence(*node));
    STOA_ASSIGN_OR_RETURN(node, Load(*id));
  }
  return node && node->RefersTo(blob);
}

// An estimate, which only decides when to compact.
void Tree::CountFreed(int64_t bytes) const {
  if (bytes == 0) return;
  table_
      .Apply(RowMutation(rows::Key(TrashId()))
                 .Add(rows::kFreedBytes.Increment(bytes)),
             {.durability = Durability::kAsyncWal})
      .IgnoreError();
}

}  // namespace stoa::fsstore::internal
