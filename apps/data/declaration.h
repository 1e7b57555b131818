#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/database.h"

namespace stoa::apps::data {

// A table as a program expects it.
struct Declaration {
  TableSchema schema;
  // Raise it when stored cells change their meaning, so that no program reads
  // those of another version. New families and columns need no new version.
  int version = 1;
};

namespace internal {

// Both fail with FAILED_PRECONDITION, having changed nothing, unless the table
// was created for this key layout and version.
absl::StatusOr<Table> EnsureDeclared(
    const Database& database, const Declaration& declaration,
    absl::string_view layout, const std::vector<std::string>& split_keys);
absl::StatusOr<Table> OpenDeclared(const Database& database,
                                   const Declaration& declaration,
                                   absl::string_view layout);

}  // namespace internal
}  // namespace stoa::apps::data
