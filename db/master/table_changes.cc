#include "db/master/table_changes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/model/table_name.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// A family that `since` lacks is new in this version.
absl::StatusOr<RegionSchema> MakeSchema(uint64_t version, TableSchema table,
                                        std::map<std::string, uint64_t> since) {
  STOA_RETURN_IF_ERROR(table.Validate());
  std::ranges::sort(table.families, {}, &FamilySchema::name);
  RegionSchema schema{version, std::move(table)};
  for (const FamilySchema& family : schema.table.families) {
    schema.family_since.push_back(
        since.emplace(family.name, version).first->second);
  }
  return schema;
}

}  // namespace

absl::StatusOr<RegionSchema> FirstSchema(TableSchema table) {
  STOA_ASSIGN_OR_RETURN(table.name, CanonicalTableName(table.name));
  return MakeSchema(1, std::move(table), {});
}

absl::StatusOr<RegionSchema> AlteredSchema(const RegionSchema& schema,
                                           const TableChange& change) {
  TableSchema table = schema.table;
  std::map<std::string, uint64_t> since;
  for (size_t i = 0; i < table.families.size(); ++i) {
    since[table.families[i].name] = schema.family_since[i];
  }
  for (const FamilySchema& family : change.replace_families) {
    STOA_ASSIGN_OR_RETURN(const size_t index, schema.FamilyIndex(family.name));
    table.families[index] = family;
  }
  for (const std::string& name : change.drop_families) {
    STOA_RETURN_IF_ERROR(schema.FamilyIndex(name).status());
    std::erase_if(table.families, [&](const FamilySchema& family) {
      return family.name == name;
    });
    since.erase(name);
  }
  for (const FamilySchema& family : change.add_families) {
    if (since.contains(family.name)) {
      return absl::AlreadyExistsError(absl::StrFormat(
          "table '%s' already has a family '%s'", table.name, family.name));
    }
    table.families.push_back(family);
  }
  for (const auto& [name, value] : change.attributes) {
    STOA_RETURN_IF_ERROR(table.Set(name, value));
  }
  return MakeSchema(schema.version + 1, std::move(table), std::move(since));
}

absl::StatusOr<std::vector<KeyRange>> RangesBetween(
    std::vector<std::string> split_keys) {
  if (split_keys.size() > limits::kSplitKeys) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%d split keys are more than the limit of %d",
                        split_keys.size(), limits::kSplitKeys));
  }
  std::ranges::sort(split_keys);
  std::vector<KeyRange> ranges(1);
  for (std::string& key : split_keys) {
    if (key.empty() || key.size() > limits::kRowKeyBytes) {
      return absl::InvalidArgumentError(
          absl::StrFormat("a split key must have 1 to %d bytes, not %d",
                          limits::kRowKeyBytes, key.size()));
    }
    if (key == ranges.back().start) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the split key '%s' appears twice", Printable(key)));
    }
    ranges.back().stop = key;
    ranges.push_back({std::move(key)});
  }
  return ranges;
}

}  // namespace stoa
