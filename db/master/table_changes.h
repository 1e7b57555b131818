#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/catalog/records.h"
#include "stoa/admin.h"

// What each kind of schema change makes of a table. Pure functions.
namespace stoa {

absl::StatusOr<RegionSchema> FirstSchema(TableSchema table);

absl::StatusOr<RegionSchema> AlteredSchema(const RegionSchema& schema,
                                           const TableChange& change);

// The ranges of a new table's regions, in key order.
absl::StatusOr<std::vector<KeyRange>> RangesBetween(
    std::vector<std::string> split_keys);

}  // namespace stoa
