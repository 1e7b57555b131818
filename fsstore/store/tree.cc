#include "fsstore/store/tree.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal {
namespace {

using enum Pending::Step;

constexpr size_t kMaxHints = 50'000;

// Whether the node's own row proves that it lies where its Place says.
bool SurelyInPlace(const Node& node) {
  return !node.Is(kMerging) && !node.Is(kPurging);
}

absl::StatusOr<std::optional<Node>> Decode(
    const absl::StatusOr<std::optional<Row>>& row) {
  STOA_RETURN_IF_ERROR(row.status());
  return rows::DecodeNode(*row);
}

}  // namespace

absl::StatusOr<std::optional<Node>> Tree::Load(const Guid& id) const {
  return Decode(table_.Get(rows::Key(id), rows::NodeCells()));
}

absl::StatusOr<std::optional<Node>> Tree::Load(const Entry& entry) const {
  return Decode(table_.Get(rows::Key(entry.id), rows::NodeCells(entry.type)));
}

absl::StatusOr<std::optional<Entry>> Tree::LoadEntry(
    const Guid& folder, absl::string_view key) const {
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      table_.Get(rows::Key(folder), {.columns = {rows::EntryColumn(key)}}));
  return rows::DecodeEntry(row, key);
}

absl::StatusOr<PageOf<KeyedEntry>> Tree::LoadEntries(const Guid& folder,
                                                     const KeyRange& keys,
                                                     int limit) const {
  PageOf<KeyedEntry> page;
  if (keys.empty()) return page;
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      table_.Get(rows::Key(folder), rows::EntryCells(keys, limit + 1)));
  STOA_ASSIGN_OR_RETURN(page.items, rows::DecodeEntries(row));
  if (std::ssize(page.items) > limit) {
    page.next = std::move(page.items.back().first);
    page.items.pop_back();
  }
  return page;
}

absl::Status Tree::ForEachEntryPage(
    const Guid& folder,
    absl::FunctionRef<absl::Status(const std::vector<KeyedEntry>&)> visit)
    const {
  for (PageOf<KeyedEntry> page = {.next = ""}; page.next;) {
    STOA_ASSIGN_OR_RETURN(page,
                          LoadEntries(folder, {*page.next}, kPageEntries));
    STOA_RETURN_IF_ERROR(visit(page.items));
  }
  return absl::OkStatus();
}

std::vector<absl::StatusOr<std::optional<Node>>> Tree::LoadAll(
    absl::Span<const KeyedEntry> entries) const {
  std::vector<absl::StatusOr<std::optional<Node>>> nodes(entries.size(),
                                                         std::nullopt);
  for (const NodeType type : {NodeType::kFile, NodeType::kFolder}) {
    const auto wanted = [type](const KeyedEntry& keyed) {
      return (keyed.second.type == NodeType::kFile) ==
             (type == NodeType::kFile);
    };
    std::vector<std::string> keys;
    for (const KeyedEntry& keyed : entries) {
      if (wanted(keyed)) keys.push_back(rows::Key(keyed.second.id));
    }
    if (keys.empty()) continue;
    const auto found = table_.GetBatch(std::move(keys), rows::NodeCells(type));
    for (size_t i = 0, next = 0; i < entries.size(); ++i) {
      if (wanted(entries[i])) nodes[i] = Decode(found[next++]);
    }
  }
  return nodes;
}

absl::StatusOr<InlineBytes> Tree::LoadBytes(const Guid& id,
                                            const Content& content) const {
  if (content.cell == 0) return InlineBytes();
  STOA_ASSIGN_OR_RETURN(std::optional<Row> row,
                        table_.Get(rows::Key(id), rows::ContentCells(content)));
  STOA_ASSIGN_OR_RETURN(const std::optional<absl::string_view> bytes,
                        rows::DecodeContent(row, content));
  if (!bytes) return absl::NotFoundError("its content has been removed");
  return InlineBytes{*bytes, *std::move(row)};
}

absl::StatusOr<std::optional<Node>> Tree::Child(const Guid& folder,
                                                absl::string_view key) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<Entry> entry,
                        LoadEntry(folder, key));
  return Resolve(folder, key, entry);
}

// Each further round follows a change that somebody completed.
absl::StatusOr<std::optional<Node>> Tree::Resolve(
    const Guid& folder, absl::string_view key,
    std::optional<Entry> entry) const {
  while (entry) {
    STOA_ASSIGN_OR_RETURN(std::optional<Node> node, Load(*entry));
    if (node) {
      if (node->place.token != entry->token || node->Is(kPurging)) break;
      if (!node->Is(kMerging)) return node;
      STOA_ASSIGN_OR_RETURN(const std::optional<Node> target,
                            Load(node->pending->other));
      if (target && target->revision == node->pending->other_revision) {
        return node;
      }
      STOA_RETURN_IF_ERROR(SettleNow(*node));
    }
    // A merge may have handed the entry to another node.
    STOA_ASSIGN_OR_RETURN(const std::optional<Entry> again,
                          LoadEntry(folder, key));
    if (!node && again == entry) break;
    entry = again;
  }
  return std::nullopt;
}

absl::StatusOr<PageOf<Node>> Tree::Children(const Guid& folder,
                                            const KeyRange& keys,
                                            int limit) const {
  STOA_ASSIGN_OR_RETURN(PageOf<KeyedEntry> entries,
                        LoadEntries(folder, keys, limit));
  auto nodes = LoadAll(entries.items);
  PageOf<Node> page = {.next = std::move(entries.next)};
  page.items.reserve(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const auto& [key, entry] = entries.items[i];
    STOA_RETURN_IF_ERROR(nodes[i].status());
    std::optional<Node>& node = *nodes[i];
    if (!node || node->place.token != entry.token || !SurelyInPlace(*node)) {
      STOA_ASSIGN_OR_RETURN(node, Resolve(folder, key, entry));
    }
    if (node) page.items.push_back(*std::move(node));
  }
  return page;
}

absl::StatusOr<std::vector<Node>> Tree::Follow(
    const Guid& start, absl::Span<const std::string> names) const {
  std::vector<std::string> keys;
  for (const std::string& name : names) {
    STOA_ASSIGN_OR_RETURN(keys.emplace_back(), NameKey(name));
  }
  std::optional<Row> last_row;
  STOA_ASSIGN_OR_RETURN(std::vector<Node> nodes,
                        FollowHints(start, keys, last_row));
  while (!nodes.empty() && nodes.size() <= keys.size() &&
         nodes.back().is_folder()) {
    const Guid folder = nodes.back().id;
    const std::string& key = keys[nodes.size() - 1];
    STOA_ASSIGN_OR_RETURN(
        const std::optional<Entry> entry,
        last_row ? rows::DecodeEntry(last_row, key) : LoadEntry(folder, key));
    last_row.reset();
    STOA_ASSIGN_OR_RETURN(std::optional<Node> child,
                          Resolve(folder, key, entry));
    if (!child) break;
    Remember(folder, key, child->id);
    nodes.push_back(*std::move(child));
  }
  return nodes;
}

// Reads all the nodes that hints lead to at once, and returns those that prove
// right. If all do, `last_row` has the last one's entry for the next key.
absl::StatusOr<std::vector<Node>> Tree::FollowHints(
    const Guid& start, absl::Span<const std::string> keys,
    std::optional<Row>& last_row) const {
  std::vector<std::string> guessed = {rows::Key(start)};
  {
    const absl::ReaderMutexLock lock(&mu_);
    Guid folder = start;
    for (const std::string& key : keys) {
      const auto hint = hints_.find({folder, key});
      if (hint == hints_.end()) break;
      folder = hint->second;
      guessed.push_back(rows::Key(folder));
    }
  }
  std::optional<CellSpec> with_entry;
  if (guessed.size() <= keys.size()) {
    auto& columns = with_entry.emplace(rows::NodeCells()).columns;
    columns.insert(columns.begin(),
                   rows::EntryColumn(keys[guessed.size() - 1]));
  }
  const auto found = table_.GetBatch(
      std::move(guessed), with_entry ? *with_entry : rows::NodeCells());
  std::vector<Node> nodes;
  nodes.reserve(keys.size() + 1);
  for (const auto& row : found) {
    STOA_ASSIGN_OR_RETURN(std::optional<Node> node, Decode(row));
    if (!node || !SurelyInPlace(*node)) return nodes;
    if (!nodes.empty() && (node->place.folder != nodes.back().id ||
                           node->place.key() != keys[nodes.size() - 1])) {
      return nodes;
    }
    nodes.push_back(*std::move(node));
  }
  last_row = *found.back();
  return nodes;
}

void Tree::Remember(const Guid& folder, const std::string& key,
                    const Guid& child) const {
  const absl::MutexLock lock(&mu_);
  if (hints_.size() >= kMaxHints) hints_.clear();
  hints_[{folder, key}] = child;
}

absl::StatusOr<std::vector<Node>> Tree::Ancestry(const Guid& id) const {
  return Retry([&]() -> absl::StatusOr<std::vector<Node>> {
    std::vector<Node> nodes;
    absl::flat_hash_set<Guid> seen;
    // Reads between which folders moved can add up to a loop that never was.
    for (Guid next = id; seen.insert(next).second;) {
      STOA_ASSIGN_OR_RETURN(std::optional<Node> node, Load(next));
      if (node && node->Is(kMerging)) {
        STOA_ASSIGN_OR_RETURN(node,
                              Child(node->place.folder, node->place.key()));
      }
      if (!node || node->id != next || node->Is(kPurging) ||
          next == TrashId()) {
        return std::vector<Node>();
      }
      next = nodes.emplace_back(*std::move(node)).place.folder;
      if (nodes.back().id == RootId()) {
        std::ranges::reverse(nodes);
        return nodes;
      }
    }
    return Conflict();
  });
}

}  // namespace stoa::fsstore::internal
