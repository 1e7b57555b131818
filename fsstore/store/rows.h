#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "apps/data/column.h"
#include "fsstore/store/node.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/row.h"
#include "stoa/schema.h"

// How nodes lie in the table; docs/fsstore-internals.md lists the columns. A
// `key` is a name's NameKey. What does not decode is DATA_LOSS.
namespace stoa::fsstore::internal::rows {

inline constexpr char kTable[] = "fsstore";
inline constexpr char kBlobTable[] = "fsstore_blobs";
inline constexpr char kLockTable[] = "fsstore_locks";
inline constexpr int64_t kMaxInlineBytes = 10 << 20;

// On the trash's row: what has been removed since the last compaction.
inline constexpr apps::data::Counter kFreedBytes("meta", "freed");

TableSchema Schema();
std::vector<std::string> SplitKeys();
inline std::string Key(const Guid& id) { return std::string(id.bytes()); }

// Nodes. `bytes` are those of the current content, if its cell is new.
// NodeCells does for any node; knowing that it is a file makes the read
// cheaper.
const CellSpec& NodeCells(NodeType type = NodeType::kFolder);
absl::StatusOr<std::optional<Node>> DecodeNode(const std::optional<Row>& row);
RowMutation Create(const Node& node, absl::string_view bytes);
// Applies only to this revision.
RowMutation IfUnchanged(const Node& node);
// Writes what differs, and deletes the cells of contents that `after` lacks.
RowMutation Change(const Node& before, const Node& after,
                   absl::string_view bytes);
RowMutation MarkLinked(const Guid& id);

void SetCell(RowMutation& row, const Content& content, absl::string_view bytes);
CellSpec ContentCells(const Content& content);
// Nullopt if the cell is missing. The view points into `row`.
absl::StatusOr<std::optional<absl::string_view>> DecodeContent(
    const std::optional<Row>& row, const Content& content);

// Entries.
Column EntryColumn(absl::string_view key);
absl::StatusOr<std::optional<Entry>> DecodeEntry(const std::optional<Row>& row,
                                                 absl::string_view key);
Condition IfEntryIs(absl::string_view key, const std::optional<Entry>& entry);
// Adds to `change` that `from` becomes `to`.
RowMutation SwapEntry(RowMutation change, absl::string_view key,
                      const std::optional<Entry>& from,
                      const std::optional<Entry>& to);
Edit Touch(absl::Time modified);

// The first `limit` in a range of keys.
CellSpec EntryCells(const KeyRange& keys, int limit);
absl::StatusOr<std::vector<std::pair<std::string, Entry>>> DecodeEntries(
    const std::optional<Row>& row);

// Shortcuts, the same way. Their keys sort by owner, then by label.
std::string ShortcutKey(absl::string_view owner, absl::string_view label_key);
std::pair<std::string, std::string> SplitShortcutKey(absl::string_view key);
RowMutation SwapShortcut(const Guid& home, absl::string_view key,
                         const std::optional<Shortcut>& from,
                         const std::optional<Shortcut>& to);
CellSpec ShortcutCells(const KeyRange& keys, int limit);
absl::StatusOr<std::vector<std::pair<std::string, Shortcut>>> DecodeShortcuts(
    const std::optional<Row>& row);

}  // namespace stoa::fsstore::internal::rows
