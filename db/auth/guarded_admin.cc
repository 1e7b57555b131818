#include "db/auth/guarded_admin.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/auth/ticket.h"
#include "db/model/table_name.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

using Names = std::vector<std::string>;

class GuardedAdmin final : public Admin {
 public:
  GuardedAdmin(Admin& admin, User user)
      : admin_(admin), user_(std::move(user)) {}

  absl::Status CreateNamespace(absl::string_view name) override {
    return On(absl::StrCat("@", name), &Admin::CreateNamespace, name);
  }
  absl::Status DropNamespace(absl::string_view name) override {
    return On(absl::StrCat("@", name), &Admin::DropNamespace, name);
  }
  absl::StatusOr<Names> ListNamespaces() override {
    STOA_ASSIGN_OR_RETURN(Names names, admin_.ListNamespaces());
    std::erase_if(names,
                  [this](const auto& name) { return !MaySeeInto(name); });
    return names;
  }

  absl::Status CreateTable(const TableSchema& schema,
                           Names split_keys) override {
    STOA_RETURN_IF_ERROR(user_.Check(Rights::kAdmin, schema.name));
    return admin_.CreateTable(schema, std::move(split_keys));
  }
  absl::Status AlterTable(absl::string_view table,
                          const TableChange& change) override {
    return On(table, &Admin::AlterTable, table, change);
  }
  absl::Status DisableTable(absl::string_view table) override {
    return On(table, &Admin::DisableTable, table);
  }
  absl::Status EnableTable(absl::string_view table) override {
    return On(table, &Admin::EnableTable, table);
  }
  absl::Status TruncateTable(absl::string_view table) override {
    return On(table, &Admin::TruncateTable, table);
  }
  absl::Status DropTable(absl::string_view table) override {
    return On(table, &Admin::DropTable, table);
  }

  absl::StatusOr<Names> ListTables() override {
    STOA_ASSIGN_OR_RETURN(Names names, admin_.ListTables());
    std::erase_if(names, [this](const auto& name) {
      return !CheckMaySee(user_, name).ok();
    });
    return names;
  }
  absl::StatusOr<TableStatus> DescribeTable(absl::string_view table) override {
    STOA_RETURN_IF_ERROR(CheckMaySee(user_, table));
    return admin_.DescribeTable(table);
  }

  absl::Status Flush(absl::string_view table) override {
    return On(table, &Admin::Flush, table);
  }
  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return On(table, &Admin::Compact, table, kind);
  }
  absl::Status Split(absl::string_view table, absl::string_view key) override {
    return On(table, &Admin::Split, table, key);
  }
  absl::Status Merge(absl::string_view table, uint64_t region,
                     uint64_t neighbour) override {
    return On(table, &Admin::Merge, table, region, neighbour);
  }

  absl::Status Move(absl::string_view table, uint64_t region,
                    absl::string_view server) override {
    return On(kWholeDatabase, &Admin::Move, table, region, server);
  }
  absl::Status Drain(absl::string_view server, bool drain) override {
    return On(kWholeDatabase, &Admin::Drain, server, drain);
  }
  absl::StatusOr<int64_t> Balance() override {
    return On(kWholeDatabase, &Admin::Balance);
  }
  absl::Status SetBalancing(bool on) override {
    return On(kWholeDatabase, &Admin::SetBalancing, on);
  }
  absl::StatusOr<ClusterStatus> DescribeCluster() override {
    return On(kWholeDatabase, &Admin::DescribeCluster);
  }
  absl::StatusOr<Names> Check() override {
    return On(kWholeDatabase, &Admin::Check);
  }

 private:
  // Makes the call if the user administers `scope`.
  template <typename Result, typename... Parameters, typename... Arguments>
  Result On(absl::string_view scope, Result (Admin::*method)(Parameters...),
            const Arguments&... arguments) {
    STOA_RETURN_IF_ERROR(user_.Check(Rights::kAdmin, scope));
    return (admin_.*method)(arguments...);
  }

  bool MaySeeInto(const std::string& space) const {
    return user_.RightsOn("@" + space) != Rights::kNone ||
           std::ranges::any_of(user_.grants, [&space](const auto& grant) {
             const std::string& scope = grant.first;
             return CanonicalTableName(scope).ok() &&
                    NamespaceOf(scope) == space;
           });
  }

  Admin& admin_;
  const User user_;
};

}  // namespace

std::unique_ptr<Admin> GuardAdmin(Admin& admin, User user) {
  return std::make_unique<GuardedAdmin>(admin, std::move(user));
}

}  // namespace stoa::auth
