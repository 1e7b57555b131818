#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "stoa/admin.h"

namespace stoa {

// Creates a table, and its namespace if that is missing. OK if another program
// has been first with either.
absl::Status CreateTableIfMissing(
    Admin& admin, const TableSchema& schema,
    const std::vector<std::string>& split_keys = {});

}  // namespace stoa
