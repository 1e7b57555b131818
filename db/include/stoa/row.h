#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "stoa/cell.h"

namespace stoa {

// Cells of one row, ordered by family, qualifier, then newest first. Immutable
// and cheap to copy. Views taken from it last as long as any copy does.
class Row {
 public:
  Row() = default;
  // `cells` points into `buffer`, which the rows of one reply share.
  Row(std::shared_ptr<const std::string> buffer, CellBlock cells,
      bool continues = false)
      : buffer_(std::move(buffer)), cells_(cells), continues_(continues) {}
  // Takes over the bytes of a CellBlock.
  explicit Row(std::string cells);

  bool empty() const { return cells_.empty(); }
  // Empty if the row has no cells.
  absl::string_view key() const {
    return empty() ? absl::string_view() : (*begin()).row();
  }
  CellBlock cells() const { return cells_; }
  CellBlock::Iterator begin() const { return cells_.begin(); }
  CellBlock::Iterator end() const { return cells_.end(); }

  // In a scan that asked for pieces: the next item may be more of this row.
  bool continues() const { return continues_; }

  // The newest version of a column. These walk the row.
  std::optional<Cell> Find(absl::string_view family,
                           absl::string_view qualifier) const;
  std::optional<absl::string_view> Value(absl::string_view family,
                                         absl::string_view qualifier) const;
  // Also nullopt if the value is not eight bytes wide.
  std::optional<int64_t> Int64(absl::string_view family,
                               absl::string_view qualifier) const;

 private:
  friend class RowStream;  // Moves one Row along a buffer.

  std::shared_ptr<const std::string> buffer_;
  CellBlock cells_;
  bool continues_ = false;
};

}  // namespace stoa
