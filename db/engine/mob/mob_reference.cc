#include "db/engine/mob/mob_reference.h"

#include "absl/strings/str_cat.h"
#include "db/base/coding.h"
#include "db/model/cell_codec.h"

namespace stoa {

absl::StatusOr<MobReference> MobReference::Of(Cell reference) {
  ByteReader reader(reference.value());
  const auto value_bytes = reader.BigEndian<uint32_t>();
  const std::optional<FileName> file = FileName::Parse(reader.rest());
  if (!file) {
    return absl::DataLossError(absl::StrCat(
        "row '", Printable(reference.row()), "' refers to '",
        Printable(reader.rest()), "', which is not the name of a MOB file"));
  }
  return MobReference{value_bytes, *file};
}

Cell MobReference::AppendCellFor(Cell original, absl::string_view table,
                                 std::string& block) const {
  std::string value;
  AppendBigEndian<uint32_t>(value_bytes, value);
  value += file.ToString();
  std::string tags(original.tags());
  AppendTag(TagType::kMobReference, "", tags);
  AppendTag(TagType::kMobTable, table, tags);
  CellParts parts = CellParts::Of(original);
  parts.value = value;
  parts.tags = tags;
  return AppendCell(parts, block);
}

}  // namespace stoa
