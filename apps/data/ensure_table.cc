#include "apps/data/ensure_table.h"

#include "absl/strings/str_cat.h"
#include "db/client/create_table.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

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
    STOA_RETURN_IF_ERROR(
        WithContext(CreateTableIfMissing(admin, schema, split_keys),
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
