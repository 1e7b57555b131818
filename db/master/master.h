#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/base/retry_pause.h"
#include "db/catalog/catalog.h"
#include "db/master/cluster.h"
#include "stoa/admin.h"

namespace stoa {

// Changes schemas, keeps every region served, and collects files. Each change
// is one write to meta; what follows from it is repaired in the background if
// it fails. Thread-safe.
class Master final : public Admin {
 public:
  explicit Master(Cluster cluster);

  // Recovers meta, then all that it can of the rest. Fails only if meta does.
  absl::Status Start() ABSL_LOCKS_EXCLUDED(mu_);
  // Ends the background work.
  void Stop() { upkeep_.Stop(); }

  // Never waits.
  void CollectSoon();

  absl::Status CreateNamespace(absl::string_view name) override;
  absl::Status DropNamespace(absl::string_view name) override;
  absl::StatusOr<std::vector<std::string>> ListNamespaces() override;
  absl::Status CreateTable(const TableSchema& schema,
                           std::vector<std::string> split_keys) override;
  absl::Status AlterTable(absl::string_view table,
                          const TableChange& change) override;
  absl::Status DisableTable(absl::string_view table) override;
  absl::Status EnableTable(absl::string_view table) override;
  absl::Status TruncateTable(absl::string_view table) override;
  absl::Status DropTable(absl::string_view table) override;
  absl::StatusOr<std::vector<std::string>> ListTables() override;
  absl::StatusOr<TableStatus> DescribeTable(absl::string_view table) override;
  absl::Status Flush(absl::string_view table) override;
  absl::Status Compact(absl::string_view table, Compaction kind) override;

 private:
  // Lets `edit` change a copy of the table's entry, and commits that.
  absl::Status ChangeTable(absl::string_view table,
                           absl::FunctionRef<absl::Status(TableEntry&)> edit)
      ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status SetEnabled(absl::string_view table, bool enabled);
  // As in Catalog, and has the servers follow.
  absl::Status ReplaceTable(const TableEntry* before, const TableEntry* after)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::StatusOr<std::vector<RegionRecord>> NewRegions(
      std::vector<KeyRange> ranges);
  absl::StatusOr<bool> HasNamespace(absl::string_view name);
  absl::Status RequireNamespace(absl::string_view name);
  absl::Status OnEachServer(
      absl::string_view table,
      absl::FunctionRef<absl::Status(RegionHost&, absl::string_view)> work);

  void RunUpkeep() ABSL_LOCKS_EXCLUDED(mu_);
  void Repair() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void Collect();

  const Cluster cluster_;
  const Catalog catalog_;
  std::atomic<bool> collection_due_ = false;

  // Held for a whole change. Each settles meta before it reads, since the one
  // before it may have failed and yet be about to land.
  Mutex mu_;
  // Something has failed, so the servers may not be doing what meta says.
  bool repair_due_ ABSL_GUARDED_BY(mu_) = false;
  RetryPause repair_pause_ ABSL_GUARDED_BY(mu_);

  int rounds_ = 0;  // The upkeep's own.
  PeriodicTask upkeep_;
};

}  // namespace stoa
