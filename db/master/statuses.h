#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "db/master/survey.h"
#include "stoa/admin.h"

namespace stoa {

// Sums up a survey of one table.
absl::StatusOr<TableStatus> StatusOfTable(const Survey& survey);

// The servers of a survey of every table.
std::vector<ServerStatus> StatusOfServers(const Survey& survey);

}  // namespace stoa
