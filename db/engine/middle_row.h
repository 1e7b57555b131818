#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "db/engine/region_view.h"

namespace stoa {

// A row of the view's files, other than their first, that has about half of
// their bytes before it. Empty if they have fewer than two rows. MOB values
// count as if spread evenly over the store file that refers to them. Blocks.
absl::StatusOr<std::string> FindMiddleRow(const RegionView& view);

}  // namespace stoa
