#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/master/assigner.h"
#include "db/master/gardener.h"
#include "db/master/mandate.h"
#include "db/master/mover.h"
#include "db/master/upkeep.h"
#include "stoa/admin.h"
#include "stoa/metrics.h"

namespace stoa {

// Stands for election, and while it leads changes schemas, keeps every region
// served, and collects files. Each change is one write to meta; what follows
// from it is repaired in the background if it fails. Thread-safe.
class Master final : public Admin {
 public:
  explicit Master(Cluster cluster);
  ~Master() override { Stop(); }

  // In a cluster it only stands for election. For a database in one process it
  // recovers meta, then all that it can of the rest, and fails only if meta
  // does; no other call may come before that.
  absl::Status Start(const std::string& address);
  // Ends the background work, and the retries of calls in progress.
  void Stop();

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

  // These are in master_regions.cc.
  absl::Status Flush(absl::string_view table) override;
  absl::Status Compact(absl::string_view table, Compaction kind) override;
  absl::Status Split(absl::string_view table, absl::string_view key) override;
  absl::Status Merge(absl::string_view table, uint64_t region,
                     uint64_t neighbour) override;
  absl::Status Move(absl::string_view table, uint64_t region,
                    absl::string_view server) override;
  absl::Status Drain(absl::string_view server, bool drain) override;
  absl::StatusOr<int64_t> Balance() override;
  absl::Status SetBalancing(bool on) override;
  absl::StatusOr<ClusterStatus> DescribeCluster() override;
  absl::StatusOr<std::vector<std::string>> Check() override;

 private:
  using Edit = absl::FunctionRef<absl::Status(const MetaEditor&)>;

  void StartUpkeep();
  absl::Status Change(Edit edit);
  // Also has the servers follow. `edit` gets the table's canonical name.
  absl::Status ChangeTable(
      absl::string_view table,
      absl::FunctionRef<absl::Status(const MetaEditor&, const std::string&)>
          edit);
  // Lets `edit` change a copy of the table's entry, and commits that.
  absl::Status EditTable(
      absl::string_view table,
      absl::FunctionRef<absl::Status(const MetaEditor&, TableEntry&)> edit);
  absl::Status SetEnabled(absl::string_view table, bool enabled);
  absl::StatusOr<bool> HasNamespace(absl::string_view name);
  absl::Status RequireNamespace(absl::string_view name);

  // Gives `attempt` the table as it is, until it succeeds or cannot.
  absl::Status WithEnabledTable(
      absl::string_view table,
      absl::FunctionRef<absl::Status(const TableEntry&)> attempt);
  absl::Status OnEachServer(
      absl::string_view table,
      absl::FunctionRef<absl::Status(RegionHost&, absl::string_view)> work);
  absl::Status SplitEachRegion(absl::string_view table);
  absl::StatusOr<LiveServer> FindServer(absl::string_view address) const;

  const Cluster cluster_;
  const Catalog catalog_{cluster_.fs, cluster_.meta_server};
  Mandate mandate_{cluster_, catalog_};
  Assigner assigner_{cluster_, catalog_, mandate_};
  Mover mover_{cluster_, catalog_, mandate_, assigner_};
  Gardener gardener_{catalog_, mover_};
  std::unique_ptr<Upkeep> upkeep_;
  const metrics::CallbackGauge active_{
      "stoa_master_active", "1 while this master leads, 0 while it stands by",
      [this] { return mandate_.Check().ok() ? 1.0 : 0.0; }};
};

}  // namespace stoa
