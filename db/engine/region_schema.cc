#include "db/engine/region_schema.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace stoa {

absl::StatusOr<size_t> RegionSchema::FamilyIndex(
    absl::string_view family) const {
  const std::vector<FamilySchema>& families = table.families;
  for (size_t i = 0; i < families.size(); ++i) {
    if (families[i].name == family) return i;
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "table '%s' has no family '%s'; its families are %s", table.name,
      Printable(family.substr(0, limits::kNameBytes)),
      absl::StrJoin(families, ", ",
                    [](std::string* out, const FamilySchema& known) {
                      absl::StrAppend(out, "'", known.name, "'");
                    })));
}

Timestamp ExpiredUpTo(const FamilySchema& family, int64_t now_ms) {
  if (family.ttl == absl::InfiniteDuration()) return -1;
  return now_ms - absl::ToInt64Milliseconds(family.ttl);
}

}  // namespace stoa
