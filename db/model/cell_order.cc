#include "db/model/cell_order.h"

#include "db/model/cell_codec.h"

namespace stoa {

CellKey SearchKey::At(absl::string_view row, absl::string_view family,
                      absl::string_view qualifier, Timestamp timestamp,
                      CellType type) {
  // Copied whole, a view that came on the stack stalls the processor.
  const CellParts parts{
      row, family, {qualifier.data(), qualifier.size()}, timestamp, type};
  if (bytes_.size() < parts.KeySize()) bytes_.resize(parts.KeySize());
  parts.EncodeKey(bytes_.data());
  return CellKey({bytes_.data(), parts.KeySize()});
}

CellKey SearchKey::AfterRow(absl::string_view row) {
  // Family names are ASCII, so none sorts after this one.
  return FirstOnColumn(row, "\xFF", {});
}

}  // namespace stoa
