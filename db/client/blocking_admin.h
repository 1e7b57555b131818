#pragma once

#include <string>
#include <utility>
#include <vector>

#include "db/client/callback_scope.h"
#include "db/protocol/transport.h"
#include "stoa/admin.h"
#include "stoa/status.h"

namespace stoa {

// Passes each call on, unless it comes from a callback.
class BlockingAdmin final : public Admin {
 public:
  explicit BlockingAdmin(Transport& transport) : transport_(transport) {}

  absl::Status CreateNamespace(absl::string_view name) override {
    return Pass(&Admin::CreateNamespace, name);
  }
  absl::Status DropNamespace(absl::string_view name) override {
    return Pass(&Admin::DropNamespace, name);
  }
  absl::StatusOr<std::vector<std::string>> ListNamespaces() override {
    return Pass(&Admin::ListNamespaces);
  }
  absl::Status CreateTable(const TableSchema& schema,
                           std::vector<std::string> split_keys) override {
    STOA_RETURN_IF_ERROR(CheckMayBlock());
    return transport_.admin().CreateTable(schema, std::move(split_keys));
  }
  absl::Status AlterTable(absl::string_view table,
                          const TableChange& change) override {
    return Pass(&Admin::AlterTable, table, change);
  }
  absl::Status DisableTable(absl::string_view table) override {
    return Pass(&Admin::DisableTable, table);
  }
  absl::Status EnableTable(absl::string_view table) override {
    return Pass(&Admin::EnableTable, table);
  }
  absl::Status TruncateTable(absl::string_view table) override {
    return Pass(&Admin::TruncateTable, table);
  }
  absl::Status DropTable(absl::string_view table) override {
    return Pass(&Admin::DropTable, table);
  }
  absl::StatusOr<std::vector<std::string>> ListTables() override {
    return Pass(&Admin::ListTables);
  }
  absl::StatusOr<TableStatus> DescribeTable(absl::string_view table) override {
    return Pass(&Admin::DescribeTable, table);
  }
  absl::Status Flush(absl::string_view table) override {
    return Pass(&Admin::Flush, table);
  }
  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return Pass(&Admin::Compact, table, kind);
  }
  absl::Status Split(absl::string_view table, absl::string_view key) override {
    return Pass(&Admin::Split, table, key);
  }
  absl::Status Merge(absl::string_view table, uint64_t region,
                     uint64_t neighbour) override {
    return Pass(&Admin::Merge, table, region, neighbour);
  }
  absl::Status Move(absl::string_view table, uint64_t region,
                    absl::string_view server) override {
    return Pass(&Admin::Move, table, region, server);
  }
  absl::Status Drain(absl::string_view server, bool drain) override {
    return Pass(&Admin::Drain, server, drain);
  }
  absl::StatusOr<int64_t> Balance() override { return Pass(&Admin::Balance); }
  absl::Status SetBalancing(bool on) override {
    return Pass(&Admin::SetBalancing, on);
  }
  absl::StatusOr<ClusterStatus> DescribeCluster() override {
    return Pass(&Admin::DescribeCluster);
  }
  absl::StatusOr<std::vector<std::string>> Check() override {
    return Pass(&Admin::Check);
  }

 private:
  template <typename Result, typename... Parameters, typename... Arguments>
  Result Pass(Result (Admin::*method)(Parameters...),
              const Arguments&... arguments) {
    STOA_RETURN_IF_ERROR(CheckMayBlock());
    return (transport_.admin().*method)(arguments...);
  }

  Transport& transport_;
};

}  // namespace stoa
