#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "stoa/cell.h"

namespace stoa {

// A cell before it is encoded. Each part must be within its limit.
struct CellParts {
  absl::string_view row;
  absl::string_view family;
  absl::string_view qualifier;
  Timestamp timestamp = 0;
  CellType type = CellType::kPut;
  absl::string_view value;
  absl::string_view tags;

  static CellParts Of(Cell cell) {
    const CellKey key = cell.key();
    return {key.row(),  key.family(), key.qualifier(), key.timestamp(),
            key.type(), cell.value(), cell.tags()};
  }

  size_t KeySize() const {
    return CellKey::kFixedBytes + row.size() + family.size() + qualifier.size();
  }
  // Writes KeySize() bytes and returns their end.
  char* EncodeKey(char* to) const;
};

// These add one cell to the bytes of a CellBlock, which must not hold the
// source. The result points into `block`, until that changes.
Cell AppendCell(const CellParts& parts, std::string& block);
// Copies the key of `cell` with `value`, and no tags.
Cell AppendCell(Cell cell, absl::string_view value, std::string& block);

// Whether bytes from a file or the network can be viewed without reading
// outside them.
bool IsWellFormed(CellKey key);
bool IsWellFormed(Cell cell);
bool IsWellFormed(CellBlock block);

}  // namespace stoa
