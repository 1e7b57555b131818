#pragma once

// Brings the database's answers into the model's form, and compares them.

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "stoa/table.h"
#include "tests/simulation/rules.h"

namespace stoa::simulation {

// The error that ends a history.
template <typename... Args>
absl::Status Mismatch(const absl::FormatSpec<Args...>& format,
                      const Args&... args) {
  return absl::InternalError(absl::StrFormat(format, args...));
}

Puts CellsOf(const Row& row);

// What the database says of a write. It names no effects.
using Answer = absl::StatusOr<Outcome>;
Answer AnswerOf(const absl::StatusOr<WriteResult>& result);

absl::Status CompareCodes(const absl::Status& got,
                          const absl::Status& expected);
absl::Status CompareRows(const Results& got, const Results& expected);

// Reads a scan row by row, joining the pieces of each.
class RowCollector {
 public:
  RowCollector(const Table& table, const ScanSpec& spec, CallOptions options);
  RowCollector(const RowCollector&) = delete;
  RowCollector& operator=(const RowCollector&) = delete;

  // Nullopt at the end.
  absl::StatusOr<std::optional<ResultRow>> Next();
  // After an error, `rows` has those that came before it.
  absl::Status ReadAll(Results& rows);
  ScanMetrics metrics() const { return stream_.metrics(); }

 private:
  const int64_t cells_per_piece_;
  RowStream stream_;
  RowStream::Iterator piece_;
};

}  // namespace stoa::simulation
