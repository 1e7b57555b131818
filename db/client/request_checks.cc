#include "db/client/request_checks.h"

#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/model/request_limits.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::Status CheckTimeout(const CallOptions& options) {
  if (options.timeout > absl::ZeroDuration()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the timeout must be above zero, and is ",
                   absl::FormatDuration(options.timeout)));
}

absl::Status CheckRead(const std::vector<Column>& columns, const Filter& filter,
                       const CallOptions& options) {
  int64_t bytes = 0;
  for (const Column& column : columns) {
    bytes += std::ssize(column.family);
    if (column.qualifier) bytes += std::ssize(*column.qualifier);
  }
  STOA_RETURN_IF_ERROR(
      CheckSize("the list of columns", bytes, limits::kRequestBytes));
  STOA_RETURN_IF_ERROR(CheckTimeout(options));
  return filter.status();
}

}  // namespace

absl::Status CheckWrite(const RowMutation& mutation,
                        const CallOptions& options) {
  STOA_RETURN_IF_ERROR(CheckRowKey(mutation.row()));
  STOA_RETURN_IF_ERROR(CheckWriteSize(mutation.ByteSize()));
  for (const Condition& condition : mutation.conditions()) {
    STOA_RETURN_IF_ERROR(condition.filter.status());
  }
  if (options.timeout > limits::kWriteTimeout) {
    return absl::InvalidArgumentError(
        absl::StrCat("the timeout is ", absl::FormatDuration(options.timeout),
                     "; the limit for a write is ",
                     absl::FormatDuration(limits::kWriteTimeout)));
  }
  return CheckTimeout(options);
}

absl::Status CheckGet(absl::string_view row, const CellSpec& cells,
                      const CallOptions& options) {
  STOA_RETURN_IF_ERROR(CheckRowKey(row));
  return CheckRead(cells.columns, cells.filter, options);
}

absl::Status CheckScan(const ScanSpec& spec, const CallOptions& options) {
  if (spec.limit < 0 || spec.cells_per_piece < 0) {
    return absl::InvalidArgumentError(
        "a scan's limit and cells_per_piece must not be negative");
  }
  // One byte more leaves room for KeyAfter the longest key.
  for (const std::string* bound : {&spec.start, &spec.stop, &spec.prefix}) {
    STOA_RETURN_IF_ERROR(CheckSize("a bound of the scan", std::ssize(*bound),
                                   limits::kRowKeyBytes + 1));
  }
  return CheckRead(spec.columns, spec.filter, options);
}

}  // namespace stoa
