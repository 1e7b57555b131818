#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/protocol/data_service.h"

namespace stoa {

struct RegionLocation {
  RegionId id = 0;
  KeyRange range;
  std::string address;  // Of its owner; empty while it has none.
  // The same for each secondary that the table asks for.
  std::vector<std::string> secondaries;
};

// A table's regions in key order, as of one moment: no hole and no overlap.
// Blocks, and does not retry.
//   NOT_FOUND            no such table
//   INVALID_ARGUMENT     no table can have that name
//   FAILED_PRECONDITION  the table is disabled
//   UNAVAILABLE          meta did not answer; try again
absl::StatusOr<std::vector<RegionLocation>> LocateRegions(
    DataService& meta_server, absl::string_view table);

}  // namespace stoa
