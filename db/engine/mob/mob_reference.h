#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/file_name.h"
#include "db/engine/tags.h"
#include "stoa/cell.h"

namespace stoa {

// What a store file holds in place of a large value, in HBase's form: the
// value's length (4) and the name of the MOB file that has it under the same
// key.
struct MobReference {
  uint32_t value_bytes = 0;
  FileName file;

  static bool Is(Cell cell) {
    return !cell.tags().empty() &&
           FindTag(cell.tags(), TagType::kMobReference).has_value();
  }
  static absl::StatusOr<MobReference> Of(Cell reference);

  // Adds to `block` the cell that stands for `original`.
  Cell AppendCellFor(Cell original, absl::string_view table,
                     std::string& block) const;
};

}  // namespace stoa
