#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stoa/admin.h"

namespace stoa::test {

// Notes what it is asked, and answers as it is told to.
class FakeAdmin final : public Admin {
 public:
  using Names = std::vector<std::string>;

  absl::Status CreateNamespace(absl::string_view name) override;
  absl::Status DropNamespace(absl::string_view name) override;
  absl::StatusOr<Names> ListNamespaces() override;
  absl::Status CreateTable(const TableSchema& schema, Names keys) override;
  absl::Status AlterTable(absl::string_view name,
                          const TableChange& change) override;
  absl::Status DisableTable(absl::string_view name) override;
  absl::Status EnableTable(absl::string_view name) override;
  absl::Status TruncateTable(absl::string_view name) override;
  absl::Status DropTable(absl::string_view name) override;
  absl::StatusOr<Names> ListTables() override;
  absl::StatusOr<TableStatus> DescribeTable(absl::string_view name) override;
  absl::Status Flush(absl::string_view name) override;
  absl::Status Compact(absl::string_view name, Compaction kind) override;
  absl::Status Split(absl::string_view name, absl::string_view key) override;
  absl::Status Merge(absl::string_view name, uint64_t region,
                     uint64_t neighbour) override;
  absl::Status Move(absl::string_view name, uint64_t region,
                    absl::string_view server) override;
  absl::Status Drain(absl::string_view server, bool drain) override;
  absl::StatusOr<int64_t> Balance() override { return 7; }
  absl::Status SetBalancing(bool on) override;
  absl::StatusOr<ClusterStatus> DescribeCluster() override { return cluster; }
  absl::StatusOr<Names> Check() override { return Names{"a problem"}; }

  std::function<absl::Status()> answer = absl::OkStatus;
  Names asked;
  Names split_keys;
  TableStatus table;
  ClusterStatus cluster;
  TableChange last_change;

 private:
  absl::Status Note(absl::string_view what, absl::string_view name = "");
};

}  // namespace stoa::test
