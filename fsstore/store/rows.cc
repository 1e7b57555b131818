#include "fsstore/store/rows.h"

#include <isa-l/crc.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "stoa/bytes.h"
#include "stoa/filter.h"
#include "stoa/status.h"

namespace stoa::fsstore::rows {
namespace {

constexpr char kCurrentFormat[] = "1";

constexpr char kMeta[] = "meta";
constexpr char kFormat[] = "format";
constexpr char kType[] = "type";
constexpr char kParent[] = "parent";
constexpr char kName[] = "name";
constexpr char kOwner[] = "owner";
constexpr char kMode[] = "mode";
constexpr char kCreated[] = "created";
constexpr char kModified[] = "modified";
constexpr char kSize[] = "size";
constexpr char kCrc32[] = "crc32";

// A child's column is this and its key. No other column starts so.
constexpr absl::string_view kChildPrefix = "/";
// Its value is one of these, the child's id, and its name.
constexpr char kFileTag = 'f';
constexpr char kFolderTag = 'd';

constexpr char kContent[] = "content";
constexpr char kData[] = "data";

std::string ChildColumn(absl::string_view key) {
  return absl::StrCat(kChildPrefix, key);
}

uint32_t Crc32(absl::string_view bytes) {
  return crc32_gzip_refl(
      0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string EncodeTime(absl::Time time) {
  return EncodeInt64(absl::ToUnixNanos(time));
}

// What a replacement changes.
void SetState(RowMutation& row, NodeType type, const Attributes& attributes,
              std::string content) {
  row.Set(kMeta, kMode, EncodeInt64(attributes.mode & Attributes::kModeBits))
      .Set(kMeta, kModified, EncodeTime(attributes.modified));
  if (type == NodeType::kFolder) return;
  row.Set(kMeta, kSize, EncodeInt64(std::ssize(content)))
      .Set(kMeta, kCrc32, EncodeInt64(Crc32(content)));
  row.Set(kContent, kData, std::move(content));
}

RowMutation ChangeIfStillA(NodeType type, NodeId id) {
  return RowMutation(id.bytes())
      .IfEquals(kMeta, kFormat, kCurrentFormat)
      .IfEquals(kMeta, kType, std::string(TypeName(type)));
}

absl::Status Damaged(absl::string_view row, absl::string_view column) {
  return absl::DataLossError(
      absl::StrFormat("column %s:%s of row %s is missing or malformed", kMeta,
                      Printable(column), Printable(row)));
}

absl::StatusOr<absl::string_view> Text(const Row& row, const char* column) {
  if (const auto text = row.Value(kMeta, column)) return *text;
  return Damaged(row.key(), column);
}

absl::StatusOr<int64_t> Number(const Row& row, const char* column) {
  if (const auto number = row.Int64(kMeta, column)) return *number;
  return Damaged(row.key(), column);
}

// Where reading any row starts.
absl::StatusOr<NodeType> DecodeType(const std::optional<Row>& row) {
  if (!row) return absl::NotFoundError("no such file or folder");
  STOA_ASSIGN_OR_RETURN(const absl::string_view format, Text(*row, kFormat));
  if (format != kCurrentFormat) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "it is stored in format %s, and this fsstore reads format %s; use a "
        "newer fsstore",
        Printable(format), kCurrentFormat));
  }
  for (const NodeType type : {NodeType::kFile, NodeType::kFolder}) {
    if (row->Value(kMeta, kType) == TypeName(type)) return type;
  }
  return Damaged(row->key(), kType);
}

}  // namespace

TableSchema Schema() {
  return {.name = "fsstore",
          .families = {{.name = kMeta}, {.name = kContent, .mob = true}},
          .max_value_bytes = kMaxFileBytes};
}

// GUIDs are random, so these regions fill evenly.
std::vector<std::string> SplitKeys() { return {{'\x40'}, {'\x80'}, {'\xC0'}}; }

RowMutation Create(const Node& node, std::string content) {
  RowMutation row(node.id.bytes());
  row.Set(kMeta, kFormat, kCurrentFormat)
      .Set(kMeta, kType, std::string(TypeName(node.type)))
      .Set(kMeta, kParent, node.parent.bytes())
      .Set(kMeta, kName, node.name)
      .Set(kMeta, kOwner, node.owner)
      .Set(kMeta, kCreated, EncodeTime(node.created));
  SetState(row, node.type, node.attributes, std::move(content));
  return row;
}

RowMutation CreateRoot(std::string owner, absl::Time now) {
  Node root;
  root.owner = std::move(owner);
  root.attributes = {.mode = 0755, .modified = now};
  root.created = now;
  return Create(root, "").IfAbsent(kMeta, kFormat);
}

RowMutation Replace(const Entry& entry, const Attributes& attributes,
                    std::string content) {
  RowMutation row = ChangeIfStillA(entry.type, entry.id);
  SetState(row, entry.type, attributes, std::move(content));
  return row;
}

RowMutation Link(NodeId folder, absl::string_view key, const Entry& entry,
                 std::optional<absl::Time> folder_modified) {
  const char tag = entry.type == NodeType::kFile ? kFileTag : kFolderTag;
  RowMutation row =
      ChangeIfStillA(NodeType::kFolder, folder)
          .IfAbsent(kMeta, ChildColumn(key))
          .Set(kMeta, ChildColumn(key), tag + entry.id.bytes() + entry.name);
  if (folder_modified) row.Set(kMeta, kModified, EncodeTime(*folder_modified));
  return row;
}

RowMutation Delete(NodeId id) { return RowMutation(id.bytes()).DeleteRow(); }

CellSpec NodeCells() {
  CellSpec cells;
  for (const char* column : {kFormat, kType, kParent, kName, kOwner, kMode,
                             kCreated, kModified, kSize, kCrc32}) {
    cells.columns.push_back({kMeta, column});
  }
  return cells;
}

absl::StatusOr<Node> DecodeNode(const std::optional<Row>& row) {
  Node node;
  STOA_ASSIGN_OR_RETURN(node.type, DecodeType(row));
  STOA_ASSIGN_OR_RETURN(const absl::string_view parent, Text(*row, kParent));
  STOA_ASSIGN_OR_RETURN(const absl::string_view name, Text(*row, kName));
  STOA_ASSIGN_OR_RETURN(const absl::string_view owner, Text(*row, kOwner));
  STOA_ASSIGN_OR_RETURN(const int64_t created, Number(*row, kCreated));
  STOA_ASSIGN_OR_RETURN(const int64_t modified, Number(*row, kModified));
  STOA_ASSIGN_OR_RETURN(const int64_t mode, Number(*row, kMode));
  const std::optional<NodeId> id = NodeId::FromBytes(row->key());
  const std::optional<NodeId> parent_id = NodeId::FromBytes(parent);
  if (!id || !parent_id) return Damaged(row->key(), kParent);
  node.id = *id;
  node.parent = *parent_id;
  node.name = std::string(name);
  node.owner = std::string(owner);
  node.created = absl::FromUnixNanos(created);
  node.attributes.modified = absl::FromUnixNanos(modified);
  node.attributes.mode = mode & Attributes::kModeBits;
  if (node.type == NodeType::kFile) {
    STOA_ASSIGN_OR_RETURN(node.size, Number(*row, kSize));
    STOA_ASSIGN_OR_RETURN(node.crc32, Number(*row, kCrc32));
  }
  return node;
}

CellSpec FileCells() {
  CellSpec cells = NodeCells();
  cells.columns.push_back({kContent, kData});
  return cells;
}

absl::StatusOr<File> DecodeFile(const std::optional<Row>& row) {
  STOA_ASSIGN_OR_RETURN(Node node, DecodeNode(row));
  if (node.type != NodeType::kFile) {
    return absl::FailedPreconditionError("it is a folder, not a file");
  }
  const absl::string_view content = row->Value(kContent, kData).value_or("");
  const uint32_t crc32 = Crc32(content);
  if (std::ssize(content) == node.size && crc32 == node.crc32) {
    return File{std::move(node), content, *row};
  }
  return absl::DataLossError(absl::StrFormat(
      "the content is damaged: it has %d bytes with CRC-32 %08x, and was "
      "stored as %d bytes with %08x; replace the file",
      content.size(), crc32, node.size, node.crc32));
}

CellSpec LookupCells(absl::string_view key) {
  return {
      .columns = {{kMeta, kFormat}, {kMeta, kType}, {kMeta, ChildColumn(key)}}};
}

absl::StatusOr<std::optional<Entry>> DecodeLookup(const std::optional<Row>& row,
                                                  absl::string_view key) {
  STOA_ASSIGN_OR_RETURN(const NodeType type, DecodeType(row));
  if (type != NodeType::kFolder) {
    return absl::FailedPreconditionError("it is a file, not a folder");
  }
  const std::optional<Cell> child = row->Find(kMeta, ChildColumn(key));
  if (!child) return std::nullopt;
  return DecodeChild(*child);
}

CellSpec ChildCells(absl::string_view from_key, int limit) {
  return {.columns = {{kMeta}},
          .filter = Filter::All({Filter::ColumnRange({ChildColumn(from_key),
                                                      PrefixEnd(kChildPrefix)}),
                                 Filter::ColumnPagination(limit, 0)})};
}

absl::StatusOr<Entry> DecodeChild(Cell cell) {
  const absl::string_view value = cell.value();
  if (value.size() <= 1 + NodeId::kBytes ||
      (value[0] != kFileTag && value[0] != kFolderTag)) {
    return Damaged(cell.row(), cell.qualifier());
  }
  return Entry{
      .name = std::string(value.substr(1 + NodeId::kBytes)),
      .type = value[0] == kFileTag ? NodeType::kFile : NodeType::kFolder,
      .id = *NodeId::FromBytes(value.substr(1, NodeId::kBytes))};
}

absl::string_view ChildKey(Cell cell) {
  return cell.qualifier().substr(kChildPrefix.size());
}

}  // namespace stoa::fsstore::rows
