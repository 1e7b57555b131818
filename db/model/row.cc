#include "stoa/row.h"

namespace stoa {

Row::Row(std::string cells) {
  if (cells.empty()) return;
  buffer_ = std::make_shared<const std::string>(std::move(cells));
  cells_ = CellBlock(*buffer_);
}

std::optional<Cell> Row::Find(absl::string_view family,
                              absl::string_view qualifier) const {
  for (const Cell cell : cells_) {
    if (cell.qualifier() == qualifier && cell.family() == family) return cell;
  }
  return std::nullopt;
}

std::optional<absl::string_view> Row::Value(absl::string_view family,
                                            absl::string_view qualifier) const {
  const std::optional<Cell> cell = Find(family, qualifier);
  if (!cell) return std::nullopt;
  return cell->value();
}

std::optional<int64_t> Row::Int64(absl::string_view family,
                                  absl::string_view qualifier) const {
  return DecodeInt64(Value(family, qualifier).value_or(""));
}

}  // namespace stoa
