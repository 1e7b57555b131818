#pragma once

#include <algorithm>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "stoa/cell.h"

namespace stoa {

// Unsigned byte order. Compares a word at a time, without a call to memcmp,
// because keys are short and most differ early.
inline int CompareBytes(absl::string_view a, absl::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  size_t i = 0;
  for (; i + 8 <= common; i += 8) {
    const auto x = LoadBigEndian<uint64_t>(a.data() + i);
    const auto y = LoadBigEndian<uint64_t>(b.data() + i);
    if (x != y) return x < y ? -1 : 1;
  }
  for (; i < common; ++i) {
    const auto x = static_cast<uint8_t>(a.data()[i]);
    const auto y = static_cast<uint8_t>(b.data()[i]);
    if (x != y) return x < y ? -1 : 1;
  }
  return static_cast<int>(a.size() > b.size()) -
         static_cast<int>(a.size() < b.size());
}

// The order of cells, which is HBase's: by row, family and qualifier, then the
// newest first, then markers before the puts that they may hide.
inline int CompareKeys(CellKey a, CellKey b) {
  if (const int order = CompareBytes(a.row(), b.row())) return order;
  if (const int order = CompareBytes(a.family(), b.family())) return order;
  if (const int order = CompareBytes(a.qualifier(), b.qualifier()))
    return order;
  if (a.timestamp() != b.timestamp()) {
    return a.timestamp() > b.timestamp() ? -1 : 1;
  }
  return static_cast<int>(b.type()) - static_cast<int>(a.type());
}

// Builds keys to seek to. Each call replaces the last key and reuses its
// memory, so no argument may point into that.
class SearchKey {
 public:
  CellKey At(absl::string_view row, absl::string_view family,
             absl::string_view qualifier, Timestamp timestamp, CellType type);

  // These sort before every cell of the row or column.
  CellKey FirstOnRow(absl::string_view row) {
    return FirstOnColumn(row, {}, {});
  }
  CellKey FirstOnColumn(absl::string_view row, absl::string_view family,
                        absl::string_view qualifier) {
    return At(row, family, qualifier, kLatest, CellType::kMaximum);
  }
  // These sort after every cell of the row or column.
  CellKey AfterRow(absl::string_view row);
  CellKey AfterColumn(CellKey key) {
    return At(key.row(), key.family(), key.qualifier(), -1, CellType::kMinimum);
  }

 private:
  absl::InlinedVector<char, 96> bytes_;
};

}  // namespace stoa
