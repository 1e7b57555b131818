#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "stoa/database.h"

namespace stoa::apps {

// Opens a table that is declared in code, after creating it and its namespace,
// or adding the families that it lacks. Settings of what exists stay as they
// are, so a table that lacks nothing needs no admin right. Any number of
// programs may do this at once.
//
// `check` sees the stored schema before anything is added, and may refuse it.
absl::StatusOr<Table> EnsureTable(
    const Database& database, const TableSchema& schema,
    const std::vector<std::string>& split_keys = {},
    const std::function<absl::Status(const TableSchema& stored)>& check = {});

}  // namespace stoa::apps
