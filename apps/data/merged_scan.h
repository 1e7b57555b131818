#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/data/key_span.h"
#include "stoa/table.h"

namespace stoa::apps::data {

struct ScanOptions {
  bool reverse = false;
  int64_t limit = 0;  // Rows, of all salts together; 0 means all.
  // For paging: goes on after this row, given as Record::row().key().
  std::string after;

  // As in ScanSpec. A filter sees each salt as a scan of its own.
  std::vector<stoa::Column> columns;
  int versions = 1;
  TimeRange time;
  Filter filter;

  CallOptions call;
};

namespace internal {

// The rows of a span, in the order that their keys have without the salt. It
// holds a RowStream for each salt, and so at most two pages of each.
class MergedScan {
 public:
  MergedScan(const Table& table, KeySpan span, const ScanOptions& options);

  // Null at the end. An error is the last item, after which this must not be
  // called. An item lasts until the next call.
  const absl::StatusOr<Row>* Next() {
    if (!alone_) return Merge();
    RowStream::Iterator& row = ++heads_.front().row;
    return row == RowStream::end() ? nullptr : &*row;
  }

 private:
  // A stream that has not ended, at its first row that is not used up.
  struct Head {
    RowStream::Iterator row;
    absl::string_view key;  // Without the salt.
  };

  const absl::StatusOr<Row>* Merge();
  const absl::StatusOr<Row>* Begin();
  bool ComesBefore(const Head& a, const Head& b) const;
  void SinkFirst();

  bool reverse_;
  int64_t rows_left_;
  std::vector<RowStream> streams_;
  std::vector<Head> heads_;  // A heap, whose first has the row last yielded.
  // Set once a scan's only stream has begun: it needs no merging.
  bool alone_ = false;
};

}  // namespace internal
}  // namespace stoa::apps::data
