#include "apps/data/key.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace stoa::apps::data::internal {

absl::Status NotAKey(absl::string_view row, absl::string_view layout,
                     absl::string_view table) {
  return absl::DataLossError(
      absl::StrCat("row '", Printable(row), "'",
                   table.empty() ? "" : absl::StrCat(" in table ", table),
                   " is not a key of the layout ", layout));
}

std::string JoinNames(const std::vector<std::string>& names) {
  return absl::StrJoin(names, ",");
}

}  // namespace stoa::apps::data::internal
