#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "loadgen/workload/dataset.h"
#include "loadgen/workload/store.h"
#include "loadgen/workload/tally.h"
#include "stoa/database.h"

namespace stoa::loadgen {

struct TableOptions {
  int regions = 4;  // If the table is new.
  Durability durability = Durability::kFsyncWal;
};

struct LoadResult {
  // Its latencies are the waits for the writer to take a row, so the longest is
  // the longest stall.
  Tally tally;
  std::optional<int64_t> slowest_second_rows;  // None if it took under one.
};

// A dataset in a table of Stoa's.
class TableStore final : public Store {
 public:
  // Creates the table if it is missing. FAILED_PRECONDITION if its name belongs
  // to a table that loadgen did not make.
  static absl::StatusOr<std::unique_ptr<TableStore>> Open(
      const Database& database, const Dataset& dataset,
      const TableOptions& options);
  // The same, and loads it unless an earlier load has run to its end.
  static absl::StatusOr<std::unique_ptr<Store>> OpenLoaded(
      const Database& database, const Dataset& dataset,
      const TableOptions& options);

  // Writes every row through a BufferedWriter.
  absl::StatusOr<LoadResult> Load(uint64_t seed);

  Outcome Execute(const Operation& operation) override;
  void Start(const Operation& operation, Completion& done) override;
  absl::Status Compact() override;
  absl::StatusOr<int64_t> SumCounters() override;

 private:
  TableStore(Database database, Table table, const Dataset& dataset,
             Durability durability);

  int64_t CountIfWhole(const Row& row) const;
  Outcome OutcomeOf(const absl::StatusOr<std::optional<Row>>& read) const;
  Outcome Scan(ScanSpec spec) const;

  const Database database_;
  const Table table_;
  const Dataset dataset_;
  const CallOptions write_;
};

}  // namespace stoa::loadgen
