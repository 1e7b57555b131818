#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/numeric/int128.h"
#include "stoa/cell.h"
#include "stoa/filter.h"

namespace stoa {

inline constexpr int kAllVersions = std::numeric_limits<int>::max();

// One column, or with no qualifier a whole family.
struct Column {
  std::string family;
  std::optional<std::string> qualifier;
};

// Timestamps from `from` up to, but not including, `to`.
struct TimeRange {
  Timestamp from = 0;
  Timestamp to = kLatest;

  bool Contains(Timestamp time) const { return from <= time && time < to; }
};

// Row keys from `start` up to, but not including, `stop`. Empty means open.
struct KeyRange {
  std::string start;
  std::string stop;

  bool Contains(absl::string_view row) const {
    return row >= start && (stop.empty() || row < stop);
  }
  bool empty() const { return !stop.empty() && start >= stop; }
  // The keys that lie in both ranges.
  KeyRange Intersect(const KeyRange& other) const;
  bool operator==(const KeyRange&) const = default;
};

// Which cells of a row to read. The default is the newest of every column.
struct CellSpec {
  std::vector<Column> columns;  // Empty means all.
  int versions = 1;             // At most this many of each column.
  TimeRange time;
  Filter filter;
};

struct ScanSpec {
  // The rows in [start, stop) that begin with `prefix`. KeyAfter() turns a
  // bound into its exclusive or inclusive twin.
  std::string start;
  std::string stop;
  std::string prefix;
  // The same rows, last first. Cells within a row keep their order.
  bool reverse = false;
  int64_t limit = 0;  // Rows; 0 means all.

  // As in CellSpec.
  std::vector<Column> columns;
  int versions = 1;
  TimeRange time;
  Filter filter;

  // Above 0: yields a wide row in pieces of at most this many cells, so that it
  // need not fit in memory. Pieces of a row that a failover interrupts may come
  // from different moments. Filters that judge whole rows refuse this.
  int64_t cells_per_piece = 0;
  // Also shows delete markers and what they hide, expired cells and surplus
  // versions, as far as flushes and compactions have left them.
  bool raw = false;
};

// The work that a scan has caused so far.
struct ScanMetrics {
  int64_t regions = 0;
  int64_t rows_examined = 0;  // Including those that a filter dropped.
  int64_t files = 0;          // Store files that could not be skipped.
  int64_t blocks = 0;         // Data blocks, from the cache or from disk.
  int64_t blocks_from_disk = 0;

  ScanMetrics& operator+=(const ScanMetrics& other);
};

// What Table::Aggregate computes.
enum class AggregateKind : uint8_t {
  kCount,     // `rows` and `cells`.
  kCounters,  // Also `sum`, `min` and `max`; every value must be eight bytes.
};

struct Totals {
  int64_t rows = 0;
  int64_t cells = 0;
  absl::int128 sum = 0;
  std::optional<int64_t> min;
  std::optional<int64_t> max;

  Totals& operator+=(const Totals& other);
};

}  // namespace stoa
