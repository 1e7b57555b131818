#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/row.h"
#include "stoa/row_stream.h"
#include "stoa/schema.h"

namespace stoa {

struct CallOptions {
  // For the call or batch with all of its retries; in a scan, for each page.
  absl::Duration timeout = absl::Seconds(60);
  Durability durability = Durability::kDefault;
};

// Runs exactly once, on the caller's thread or one of Stoa's. It may start more
// asynchronous calls, but must not block: a blocking call from it is refused.
template <typename T>
using Callback = absl::AnyInvocable<void(absl::StatusOr<T>)>;

// A cheap, copyable handle to one table, which keeps its Database open. Safe to
// call from many threads. Calls retry by themselves, and a retried write takes
// effect once.
//
// After a write fails with DEADLINE_EXCEEDED its outcome is unknown: it may
// have landed, or may still. After any other error nothing was written:
//   INVALID_ARGUMENT     an unknown family, or a request past a limit
//   NOT_FOUND            no such table
//   UNAUTHENTICATED      the login is missing or wrong
//   PERMISSION_DENIED    the user lacks a right
//   FAILED_PRECONDITION  the table is disabled, or a counter is not eight bytes
//   RESOURCE_EXHAUSTED   the disk is full, or the server stayed overloaded
//   UNAVAILABLE          no server took the call in time
//   DATA_LOSS            a file that the call needed is damaged
class Table {
 public:
  class Impl;
  explicit Table(std::shared_ptr<Impl> impl);

  const std::string& name() const;

  // Applies all of the edits to one row, or none. OK means that they are as
  // durable as asked, and visible to every read that starts afterwards. A
  // condition that does not hold is ABORTED.
  absl::Status Apply(RowMutation mutation, CallOptions options = {}) const;
  // The same, but with the new values of counters, and a condition that does
  // not hold is a result instead of an error.
  absl::StatusOr<WriteResult> Mutate(RowMutation mutation,
                                     CallOptions options = {}) const;
  // Returns the counter's new value.
  absl::StatusOr<int64_t> Increment(std::string row, std::string family,
                                    std::string qualifier, int64_t amount,
                                    CallOptions options = {}) const;

  // Returns nullopt if no cell matches: absence is not an error.
  absl::StatusOr<std::optional<Row>> Get(std::string row, CellSpec cells = {},
                                         CallOptions options = {}) const;
  // Whether Get would return a row, without moving its values.
  absl::StatusOr<bool> Exists(std::string row, CellSpec cells = {},
                              CallOptions options = {}) const;

  // One result for each item, in order. Items succeed or fail on their own.
  // Mutations of one row apply in the order given, and so are not sent after
  // one with an unknown outcome. Neighbours that only increment apply in any
  // order, which shows only in the values that they return.
  std::vector<absl::StatusOr<WriteResult>> MutateBatch(
      std::vector<RowMutation> mutations, CallOptions options = {}) const;
  std::vector<absl::StatusOr<std::optional<Row>>> GetBatch(
      std::vector<std::string> rows, const CellSpec& cells = {},
      CallOptions options = {}) const;

  // These never wait. Calls that are in flight together are concurrent: they
  // may apply in any order, and the caller bounds their number.
  void MutateAsync(RowMutation mutation, Callback<WriteResult> done,
                   CallOptions options = {}) const;
  void GetAsync(std::string row, CellSpec cells,
                Callback<std::optional<Row>> done,
                CallOptions options = {}) const;

  // Yields rows in key order, each once and each atomic, even across restarts.
  // Not a snapshot of the table. The stream may outlive this handle.
  RowStream Scan(ScanSpec spec = {}, CallOptions options = {}) const;

  // Totals over the cells that Scan would yield, computed on the servers, for
  // all regions in parallel. `spec.limit` must be 0.
  absl::StatusOr<Totals> Aggregate(AggregateKind kind, ScanSpec spec = {},
                                   CallOptions options = {}) const;

 private:
  friend class BufferedWriter;
  friend class TimelineReader;

  std::shared_ptr<Impl> impl_;
};

}  // namespace stoa
