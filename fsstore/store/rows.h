#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "fsstore/store/node.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/row.h"
#include "stoa/schema.h"

// How nodes lie in the table; docs/fsstore.md lists the columns. A `key` is a
// name's NameKey. Decoding gives NOT_FOUND for a missing row, DATA_LOSS for a
// damaged one and FAILED_PRECONDITION for one of another format.
namespace stoa::fsstore::rows {

TableSchema Schema();
std::vector<std::string> SplitKeys();

// A new node's row. The size and the checksum come from `content`.
RowMutation Create(const Node& node, std::string content);
// Applies only if there is no root yet.
RowMutation CreateRoot(std::string owner, absl::Time now);
// Applies only if the node still exists.
RowMutation Replace(const Entry& entry, const Attributes& attributes,
                    std::string content);
// Makes a node visible. Applies only if the folder exists and the name is free.
RowMutation Link(NodeId folder, absl::string_view key, const Entry& entry,
                 std::optional<absl::Time> folder_modified);
RowMutation Delete(NodeId id);

CellSpec NodeCells();
absl::StatusOr<Node> DecodeNode(const std::optional<Row>& row);

// NodeCells and the content, which is checked against the node's checksum.
CellSpec FileCells();
absl::StatusOr<File> DecodeFile(const std::optional<Row>& row);

// One name in a folder. Decodes to nullopt if the folder does not have it.
CellSpec LookupCells(absl::string_view key);
absl::StatusOr<std::optional<Entry>> DecodeLookup(const std::optional<Row>& row,
                                                  absl::string_view key);

// Up to `limit` children, one cell each, starting at `from_key`.
CellSpec ChildCells(absl::string_view from_key, int limit);
absl::StatusOr<Entry> DecodeChild(Cell cell);
absl::string_view ChildKey(Cell cell);

}  // namespace stoa::fsstore::rows
