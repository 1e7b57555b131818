#pragma once

#include "absl/status/statusor.h"
#include "db/catalog/records.h"
#include "stoa/admin.h"

namespace stoa {

// Sums up what meta says of a table.
absl::StatusOr<TableStatus> StatusOfTable(const TableEntry& entry);

}  // namespace stoa
