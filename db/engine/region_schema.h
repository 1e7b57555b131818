#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/cell.h"
#include "stoa/schema.h"

namespace stoa {

// One version of a table's schema.
struct RegionSchema {
  uint64_t version = 1;
  TableSchema table;  // Its families are sorted by name.
  // For each family, the version that added it. Cells from before then belong
  // to a dropped family of the same name.
  std::vector<uint64_t> family_since;

  // The family's position, or INVALID_ARGUMENT.
  absl::StatusOr<size_t> FamilyIndex(absl::string_view family) const;
};

// Timestamps up to and including this one are past the family's TTL.
Timestamp ExpiredUpTo(const FamilySchema& family, int64_t now_ms);

}  // namespace stoa
