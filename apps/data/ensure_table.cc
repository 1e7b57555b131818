#include "apps/data/ensure_table.h"

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

// Another program may have been first.
absl::Status UnlessItExists(const absl::Status& created) {
  return absl::IsAlreadyExists(created) ? absl::OkStatus() : created;
}

absl::Status Create(Admin& admin, const TableSchema& schema,
                    const std::vector<std::string>& split_keys) {
  const absl::Status created = admin.CreateTable(schema, split_keys);
  const size_t colon = schema.name.find(':');
  if (!absl::IsNotFound(created) || colon == std::string::npos) {
    return UnlessItExists(created);
  }
  STOA_RETURN_IF_ERROR(
      UnlessItExists(admin.CreateNamespace(schema.name.substr(0, colon))));
  return UnlessItExists(admin.CreateTable(schema, split_keys));
}

absl::Status AddFamily(Admin& admin, const std::string& table,
                       const FamilySchema& family) {
  const absl::Status added =
      admin.AlterTable(table, {.add_families = {family}});
  if (added.ok()) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(const TableStatus now, admin.DescribeTable(table));
  if (now.schema.FindFamily(family.name) != nullptr) return absl::OkStatus();
  return WithContext(
      added, absl::StrCat("cannot add family ", family.name, " to ", table));
}

}  // namespace

absl::StatusOr<Table> EnsureTable(
    const Database& database, const TableSchema& schema,
    const std::vector<std::string>& split_keys,
    const std::function<absl::Status(const TableSchema& stored)>& check) {
  Admin& admin = database.admin();
  absl::StatusOr<TableStatus> table = admin.DescribeTable(schema.name);
  if (absl::IsNotFound(table.status())) {
    STOA_RETURN_IF_ERROR(WithContext(Create(admin, schema, split_keys),
                                     "cannot create table " + schema.name));
    table = admin.DescribeTable(schema.name);
  }
  STOA_RETURN_IF_ERROR(table.status());
  if (check) STOA_RETURN_IF_ERROR(check(table->schema));
  for (const FamilySchema& family : schema.families) {
    if (table->schema.FindFamily(family.name) == nullptr) {
      STOA_RETURN_IF_ERROR(AddFamily(admin, schema.name, family));
    }
  }
  return database.OpenTable(schema.name);
}

}  // namespace stoa::apps
