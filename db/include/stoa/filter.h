#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/cell.h"
#include "stoa/comparator.h"
#include "stoa/compare_op.h"

namespace stoa {

// Row keys or qualifiers between two bounds. An empty bound is open.
struct Interval {
  std::string start;
  std::string stop;
  bool include_start = true;
  bool include_stop = false;
};

// The start of a row key with some bytes left open, such as {"a?a", "010"}.
struct FuzzyKey {
  std::string bytes;
  std::string mask;  // For each byte: '0' if it must match, '1' if any will do.
};

struct SingleColumnOptions {
  bool drop_if_missing = false;  // Otherwise a row without the column passes.
  bool latest_version_only = true;
};

struct DependentColumnOptions {
  bool drop_reference = false;  // Leaves the reference column itself out.
};

// Selects rows and cells on the server, with the meaning of HBase's filters.
// Immutable, cheap to copy and safe to share between threads. The default
// value passes everything. docs/filters.md has the details.
class Filter {
 public:
  class Node;

  Filter() = default;

  // Rows, by their keys.
  static Filter Row(CompareOp op, const Comparator& comparator);
  static Filter Prefix(absl::string_view prefix);
  static Filter MultiRowRange(const std::vector<Interval>& ranges);
  static Filter FuzzyRow(const std::vector<FuzzyKey>& keys);
  // Ends the scan after `row`, in the scan's direction.
  static Filter InclusiveStop(absl::string_view row);
  // Each row with this probability.
  static Filter RandomRow(double chance);
  // Counts in each region anew. ScanSpec::limit is exact.
  static Filter Page(int64_t rows);

  // Whole rows, by the value of one column, which the read must include.
  static Filter SingleColumnValue(absl::string_view family,
                                  absl::string_view qualifier, CompareOp op,
                                  const Comparator& comparator,
                                  SingleColumnOptions options = {});
  // The same, but leaves that column out.
  static Filter SingleColumnValueExclude(absl::string_view family,
                                         absl::string_view qualifier,
                                         CompareOp op,
                                         const Comparator& comparator,
                                         SingleColumnOptions options = {});

  // Columns, by name.
  static Filter Family(CompareOp op, const Comparator& comparator);
  static Filter Qualifier(CompareOp op, const Comparator& comparator);
  static Filter ColumnPrefix(absl::string_view prefix);
  static Filter MultipleColumnPrefix(const std::vector<std::string>& prefixes);
  static Filter ColumnRange(const Interval& range);

  // Columns, by their place in the row; one version of each.
  static Filter FirstKeyOnly();
  static Filter ColumnPagination(int limit, int offset);
  static Filter ColumnPagination(int limit, absl::string_view first_qualifier);
  // For Get: in a scan, a row with more columns is the last of its region.
  static Filter ColumnCountGet(int limit);

  // Cells, by value or timestamp.
  static Filter Value(CompareOp op, const Comparator& comparator);
  static Filter ColumnValue(absl::string_view family,
                            absl::string_view qualifier, CompareOp op,
                            const Comparator& comparator);
  static Filter Timestamps(std::vector<Timestamp> timestamps);
  // Cells with the timestamp of a (matching) version of a reference column.
  static Filter DependentColumn(absl::string_view family,
                                absl::string_view qualifier,
                                DependentColumnOptions options = {});
  static Filter DependentColumn(absl::string_view family,
                                absl::string_view qualifier, CompareOp op,
                                const Comparator& comparator,
                                DependentColumnOptions options = {});

  // Every cell, with its value made empty, or replaced by its 4-byte length.
  static Filter KeyOnly();
  static Filter KeyAndLength();

  // Order matters: a filter sees only the cells that those before it passed.
  static Filter All(std::vector<Filter> filters);
  // An empty list passes everything, as in HBase.
  static Filter Any(std::vector<Filter> filters);
  // Drops each row in which `filter` refuses any cell.
  static Filter Skip(Filter filter);
  // Ends the scan at the first row or cell that `filter` refuses.
  static Filter WhileMatch(Filter filter);

  // Reads HBase's filter language, such as "PrefixFilter('a') AND
  // KeyOnlyFilter()". Blank text gives the default filter.
  static absl::StatusOr<Filter> Parse(absl::string_view text);

  // Text that Parse reads back to an equal filter. Not always valid UTF-8.
  // Parse refuses the text of a filter that is in error.
  std::string ToString() const;

  bool empty() const { return root_ == nullptr; }

  // An error if the filter was built from a bad argument or is past a limit.
  // A call that is given such a filter fails with this status.
  absl::Status status() const;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace stoa
