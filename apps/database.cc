#include "apps/database.h"

#include <utility>

#include "stoa/status.h"

namespace stoa::apps {
namespace {

absl::Status EnsureFamily(Admin& admin, const std::string& table,
                          const FamilySchema& family) {
  absl::Status added = admin.AlterTable(table, {.add_families = {family}});
  if (added.ok()) return added;
  // Another program may have been first.
  STOA_ASSIGN_OR_RETURN(const TableStatus now, admin.DescribeTable(table));
  return now.schema.FindFamily(family.name) != nullptr ? absl::OkStatus()
                                                       : added;
}

}  // namespace

void DatabaseOptions::AddTo(Command& command) {
  command
      .Option("--db", address,
              "The database: a folder, stoa://HOST:PORT or zk://QUORUM[/ZNODE]")
      .ValueName("ADDR")
      .Required();
  command.Option("--db-user", open.login.user, "Log in to it as this user")
      .ValueName("NAME");
  command.Secret("--db-password", open.login.password, "That user's password");
  command.Secret("--db-token", open.login.token, "Log in to it with a token");
  command.Option("--db-ca", open.tls.ca, "Use TLS, and trust this authority")
      .ValueName("FILE");
  command
      .Option("--db-certificate", open.tls.certificate,
              "Log in to it with this certificate")
      .ValueName("FILE");
  command.Option("--db-key", open.tls.key, "That certificate's key")
      .ValueName("FILE");
  command.Flag("--db-insecure", open.insecure,
               "Let the login cross the network without TLS");
}

absl::StatusOr<Database> OpenDatabase(const DatabaseOptions& options,
                                      Access access) {
  OpenOptions open = options.open;
  open.create = access != Access::kRead;
  open.share = access == Access::kLongRunning;
  return Open(options.address, open);
}

absl::StatusOr<Table> EnsureTable(const Database& database,
                                  const TableSchema& schema,
                                  std::vector<std::string> split_keys) {
  Admin& admin = database.admin();
  absl::StatusOr<TableStatus> table = admin.DescribeTable(schema.name);
  if (absl::IsNotFound(table.status())) {
    const absl::Status created =
        admin.CreateTable(schema, std::move(split_keys));
    if (!absl::IsAlreadyExists(created)) STOA_RETURN_IF_ERROR(created);
    table = admin.DescribeTable(schema.name);
  }
  STOA_RETURN_IF_ERROR(table.status());
  for (const FamilySchema& family : schema.families) {
    if (table->schema.FindFamily(family.name) == nullptr) {
      STOA_RETURN_IF_ERROR(EnsureFamily(admin, schema.name, family));
    }
  }
  return database.OpenTable(schema.name);
}

}  // namespace stoa::apps
