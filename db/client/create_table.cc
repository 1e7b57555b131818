#include "db/client/create_table.h"

#include "stoa/status.h"

namespace stoa {
namespace {

absl::Status UnlessItExists(const absl::Status& created) {
  return absl::IsAlreadyExists(created) ? absl::OkStatus() : created;
}

}  // namespace

absl::Status CreateTableIfMissing(Admin& admin, const TableSchema& schema,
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

}  // namespace stoa
