#include "fsstore/store/rows.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "fsstore/store/packing.h"
#include "stoa/bytes.h"
#include "stoa/filter.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal::rows {
namespace {

namespace data = apps::data;

constexpr char kMeta[] = "meta";
constexpr char kContent[] = "content";

constexpr char kCurrentFormat[] = "2";
constexpr data::Column<absl::string_view> kFormat(kMeta, "format");
constexpr data::Column<int64_t> kRevision(kMeta, "revision");
constexpr data::Column<absl::Time> kModified(kMeta, "modified");
constexpr data::ColumnName kUnlinked(kMeta, "unlinked");

// A key follows these. No other column starts so.
constexpr absl::string_view kEntryPrefix = "/";
constexpr absl::string_view kShortcutPrefix = "+";

enum class Cells : uint8_t { kAlways, kUnlessEmpty };
constexpr int kRequiredColumns = 7;

// Calls `visit` with each column of a node and the member that it holds.
void ForEachColumn(auto visit) {
  visit(kRevision.qualifier(), &Node::revision, Cells::kAlways);
  visit("type", &Node::type, Cells::kAlways);
  visit("parent", &Node::place, Cells::kAlways);
  visit("owner", &Node::owner, Cells::kAlways);
  visit("mode", &Node::mode, Cells::kAlways);
  visit("created", &Node::created, Cells::kAlways);
  visit(kModified.qualifier(), &Node::modified, Cells::kAlways);
  visit("current", &Node::content, Cells::kUnlessEmpty);
  visit("versions", &Node::versions, Cells::kUnlessEmpty);
  visit("shares", &Node::grants, Cells::kUnlessEmpty);
  visit("properties", &Node::properties, Cells::kUnlessEmpty);
  visit("origin", &Node::origin, Cells::kUnlessEmpty);
  visit("aside", &Node::set_aside, Cells::kUnlessEmpty);
  visit("pending", &Node::pending, Cells::kUnlessEmpty);
  visit(kUnlinked.qualifier(), &Node::unlinked, Cells::kUnlessEmpty);
  visit("fixed", &Node::fixed, Cells::kUnlessEmpty);
}

template <typename T>
bool IsEmpty(const T& value) {
  return value == T();
}

absl::Status Damaged(absl::string_view row, absl::string_view what) {
  const std::optional<Guid> id = Guid::FromBytes(row);
  return absl::DataLossError(
      absl::StrFormat("row %s of table %s is damaged: %s",
                      id ? id->ToString() : Printable(row), kTable, what));
}

absl::Status Malformed(Cell cell) {
  return Damaged(cell.row(), absl::StrFormat("column %s:%s is malformed", kMeta,
                                             Printable(cell.qualifier())));
}

bool HasCell(const std::vector<Content>& contents, Token cell) {
  return std::ranges::find(contents, cell, &Content::cell) != contents.end();
}

void SetContent(RowMutation& row, const Node& node, absl::string_view bytes) {
  if (!bytes.empty()) SetCell(row, *node.content, bytes);
}

template <typename T>
std::string PackOrEmpty(const std::optional<T>& value) {
  return value ? Pack(*value) : "";
}

template <typename T>
RowMutation Swap(RowMutation change, std::string column,
                 const std::optional<T>& from, const std::optional<T>& to) {
  change.IfEquals(kMeta, column, PackOrEmpty(from));
  if (to) return change.Set(kMeta, std::move(column), Pack(*to));
  return change.DeleteColumn(kMeta, std::move(column));
}

CellSpec RangeCells(absl::string_view prefix, const KeyRange& keys, int limit) {
  const Interval columns = {
      absl::StrCat(prefix, keys.start),
      keys.stop.empty() ? PrefixEnd(prefix) : absl::StrCat(prefix, keys.stop)};
  return {.columns = {{kMeta}},
          .filter = Filter::All({Filter::ColumnRange(columns),
                                 Filter::ColumnPagination(limit, 0)})};
}

template <typename T>
absl::StatusOr<std::vector<std::pair<std::string, T>>> DecodeRange(
    const std::optional<Row>& row) {
  std::vector<std::pair<std::string, T>> items;
  if (!row) return items;
  for (const Cell cell : *row) {
    auto& [key, item] = items.emplace_back(cell.qualifier().substr(1), T());
    if (!Unpack(cell.value(), item)) return Malformed(cell);
  }
  return items;
}

}  // namespace

TableSchema Schema() {
  return {.name = kTable,
          .families =
              {// Small blocks, as the nodes of one listing lie far apart.
               {.name = kMeta, .block_bytes = 8 << 10},
               {.name = kContent, .mob = true}},
          .max_value_bytes = kMaxInlineBytes};
}

// GUIDs are random, so these regions fill evenly.
std::vector<std::string> SplitKeys() { return {{'\x40'}, {'\x80'}, {'\xC0'}}; }

const CellSpec& NodeCells(NodeType type) {
  static const CellSpec whole_family = {.columns = {{kMeta}}};
  // Unlike a filter, this skips deleted entries without looking at them.
  static const CellSpec named = [] {
    CellSpec cells = {.columns = {kFormat}};
    ForEachColumn([&](absl::string_view column, auto, Cells) {
      cells.columns.push_back({kMeta, std::string(column)});
    });
    // As the server needs them.
    std::ranges::sort(cells.columns, {}, &Column::qualifier);
    return cells;
  }();
  return type == NodeType::kFile ? whole_family : named;
}

absl::StatusOr<std::optional<Node>> DecodeNode(const std::optional<Row>& row) {
  if (!row) return std::nullopt;
  Node node;
  absl::string_view format;
  std::optional<Cell> malformed;
  int required = 0;
  for (const Cell cell : *row) {
    const absl::string_view qualifier = cell.qualifier();
    if (qualifier == kFormat.qualifier()) format = cell.value();
    ForEachColumn([&](absl::string_view column, auto member, Cells cells) {
      if (column != qualifier) return;
      if (!Unpack(cell.value(), node.*member)) malformed = cell;
      if (cells == Cells::kAlways) ++required;
    });
  }
  if (!format.empty() && format != kCurrentFormat) {
    return absl::UnimplementedError(absl::StrFormat(
        "it is stored in format %s, and this fsstore reads only format %s",
        Printable(format), kCurrentFormat));
  }
  if (malformed) return Malformed(*malformed);
  const std::optional<Guid> id = Guid::FromBytes(row->key());
  if (!id || format.empty() || required != kRequiredColumns ||
      node.type != (node.content ? NodeType::kFile : NodeType::kFolder)) {
    return Damaged(row->key(), "a column is missing");
  }
  node.id = *id;
  return node;
}

RowMutation Create(const Node& node, absl::string_view bytes) {
  RowMutation row = RowMutation(Key(node.id)).Add(kFormat.Set(kCurrentFormat));
  // Any other id is new.
  if (node.is_top()) row.Add(kFormat.IfAbsent());
  ForEachColumn([&](absl::string_view column, auto member, Cells cells) {
    if (cells == Cells::kAlways || !IsEmpty(node.*member)) {
      row.Set(kMeta, std::string(column), Pack(node.*member));
    }
  });
  SetContent(row, node, bytes);
  return row;
}

RowMutation IfUnchanged(const Node& node) {
  return RowMutation(Key(node.id)).Add(kRevision.IfEquals(node.revision));
}

RowMutation Change(const Node& before, const Node& after,
                   absl::string_view bytes) {
  RowMutation row = IfUnchanged(before);
  ForEachColumn([&](absl::string_view column, auto member, Cells cells) {
    if (before.*member == after.*member) return;
    if (cells == Cells::kAlways || !IsEmpty(after.*member)) {
      row.Set(kMeta, std::string(column), Pack(after.*member));
    } else {
      row.DeleteColumn(kMeta, std::string(column));
    }
  });
  const std::vector<Content> kept = after.Contents();
  for (const Content& content : before.Contents()) {
    if (content.cell != 0 && !HasCell(kept, content.cell)) {
      row.DeleteColumn(kContent, ToHex(content.cell));
    }
  }
  SetContent(row, after, bytes);
  return row;
}

RowMutation MarkLinked(const Guid& id) {
  return RowMutation(Key(id)).Add(kUnlinked.Delete());
}

void SetCell(RowMutation& row, const Content& content,
             absl::string_view bytes) {
  row.Set(kContent, ToHex(content.cell), std::string(bytes));
}

CellSpec ContentCells(const Content& content) {
  return {.columns = {{kContent, ToHex(content.cell)}}};
}

absl::StatusOr<std::optional<absl::string_view>> DecodeContent(
    const std::optional<Row>& row, const Content& content) {
  if (!row) return std::nullopt;
  const absl::string_view bytes = (*row->begin()).value();
  const uint32_t crc32 = data::Crc32(bytes);
  if (std::ssize(bytes) == content.size && crc32 == content.crc32) return bytes;
  return absl::DataLossError(absl::StrFormat(
      "the content is damaged: it has %d bytes with CRC-32 %08x, and was "
      "stored as %d bytes with %08x; replace the file",
      bytes.size(), crc32, content.size, content.crc32));
}

Column EntryColumn(absl::string_view key) {
  return {kMeta, absl::StrCat(kEntryPrefix, key)};
}

absl::StatusOr<std::optional<Entry>> DecodeEntry(const std::optional<Row>& row,
                                                 absl::string_view key) {
  const std::optional<Cell> cell =
      row ? row->Find(kMeta, *EntryColumn(key).qualifier) : std::nullopt;
  if (!cell) return std::nullopt;
  Entry entry;
  if (!Unpack(cell->value(), entry)) return Malformed(*cell);
  return entry;
}

Condition IfEntryIs(absl::string_view key, const std::optional<Entry>& entry) {
  return {.value = PackOrEmpty(entry),
          .family = kMeta,
          .qualifier = absl::StrCat(kEntryPrefix, key)};
}

RowMutation SwapEntry(RowMutation change, absl::string_view key,
                      const std::optional<Entry>& from,
                      const std::optional<Entry>& to) {
  return Swap(std::move(change), absl::StrCat(kEntryPrefix, key), from, to);
}

Edit Touch(absl::Time modified) { return kModified.Set(modified); }

CellSpec EntryCells(const KeyRange& keys, int limit) {
  return RangeCells(kEntryPrefix, keys, limit);
}

absl::StatusOr<std::vector<std::pair<std::string, Entry>>> DecodeEntries(
    const std::optional<Row>& row) {
  return DecodeRange<Entry>(row);
}

std::string ShortcutKey(absl::string_view owner, absl::string_view label_key) {
  return absl::StrCat(owner, std::string(1, '\0'), label_key);
}

std::pair<std::string, std::string> SplitShortcutKey(absl::string_view key) {
  return absl::StrSplit(key, '\0');
}

RowMutation SwapShortcut(const Guid& home, absl::string_view key,
                         const std::optional<Shortcut>& from,
                         const std::optional<Shortcut>& to) {
  return Swap(RowMutation(Key(home)), absl::StrCat(kShortcutPrefix, key), from,
              to);
}

CellSpec ShortcutCells(const KeyRange& keys, int limit) {
  return RangeCells(kShortcutPrefix, keys, limit);
}

absl::StatusOr<std::vector<std::pair<std::string, Shortcut>>> DecodeShortcuts(
    const std::optional<Row>& row) {
  return DecodeRange<Shortcut>(row);
}

}  // namespace stoa::fsstore::internal::rows
