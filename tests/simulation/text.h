#pragma once

// Requests and results as one line each, for the story of a failure.

#include <string>

#include "stoa/admin.h"
#include "tests/simulation/rules.h"

namespace stoa::simulation {

// Quoted, and shortened if it is long.
std::string Quote(absl::string_view bytes);

std::string Text(const Puts& cells);
std::string Text(const ResultRow& row);
std::string Text(const RowMutation& mutation);
std::string Text(const ScanSpec& spec);
std::string Text(const TableSchema& table);
std::string Text(const TableChange& change);

}  // namespace stoa::simulation
