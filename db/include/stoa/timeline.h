#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "stoa/table.h"

namespace stoa {

struct TimelineOptions {
  // How long the primary has to answer before the secondaries are asked too.
  // One that is known to be down is not waited for.
  absl::Duration hedge_delay = absl::Milliseconds(10);
  // If set, only this replica is asked; 0 is the primary. What one replica
  // shows never goes backwards.
  std::optional<int> replica;
};

struct TimelineRow {
  std::optional<Row> row;  // nullopt if no cell matches.
  int replica = 0;         // The one that answered.
  // Set if a secondary answered: the answer has every write that was
  // acknowledged at least this long before the call. It may have later ones.
  std::optional<absl::Duration> staleness;
};

// Reads a table through any of its replicas (TableSchema::replicas), and so
// goes on while a primary is down. A secondary shows a state that its region
// has had, but perhaps not the newest. Cheap to copy, and safe to call from
// many threads. Errors are those of Table.
//
//   const TimelineReader reader(table, {.hedge_delay = absl::Milliseconds(5)});
//   STOA_ASSIGN_OR_RETURN(const TimelineRow found, reader.Get("key"));
//   if (found.staleness > absl::Seconds(1)) ShowAsOutdated();
class TimelineReader {
 public:
  explicit TimelineReader(const Table& table, TimelineOptions options = {})
      : table_(table.impl_), options_(options) {}

  absl::StatusOr<TimelineRow> Get(std::string row, CellSpec cells = {},
                                  CallOptions options = {}) const;
  void GetAsync(std::string row, CellSpec cells, Callback<TimelineRow> done,
                CallOptions options = {}) const;

  // Each region may be read from another replica; see RowStream::staleness.
  RowStream Scan(ScanSpec spec = {}, CallOptions options = {}) const;

 private:
  std::shared_ptr<Table::Impl> table_;
  TimelineOptions options_;
};

}  // namespace stoa
