#include "db/engine/write/validate.h"

#include "absl/strings/str_format.h"
#include "db/model/request_limits.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

template <typename... Args>
absl::Status Refuse(absl::string_view row,
                    const absl::FormatSpec<Args...>& format,
                    const Args&... args) {
  return WithContext(
      absl::InvalidArgumentError(absl::StrFormat(format, args...)),
      absl::StrFormat("row '%s'", Printable(row.substr(0, 200))));
}

absl::Status ValidateEdit(absl::string_view row, const Edit& edit,
                          const RegionSchema& schema) {
  if (edit.kind != Edit::Kind::kDeleteRow) {
    STOA_RETURN_IF_ERROR(schema.FamilyIndex(edit.family).status());
  }
  if (edit.qualifier.size() > limits::kQualifierBytes) {
    return Refuse(row, "a qualifier of %d bytes is over the limit of %d",
                  edit.qualifier.size(), limits::kQualifierBytes);
  }
  if (edit.timestamp < 0) {
    return Refuse(row, "the timestamp %d is negative", edit.timestamp);
  }
  if (edit.ttl_ms < 0)
    return Refuse(row, "the TTL %d is negative", edit.ttl_ms);
  if (edit.kind == Edit::Kind::kIncrement && !DecodeInt64(edit.value)) {
    return Refuse(row, "the amount of an increment must be 8 bytes, not %d",
                  edit.value.size());
  }
  return ValidateValueSize(schema.table, row, edit.value.size());
}

absl::Status ValidateMutation(const RowMutation& mutation,
                              const RegionSchema& schema) {
  STOA_RETURN_IF_ERROR(CheckRowKey(mutation.row()));
  if (mutation.edits().empty() && mutation.conditions().empty()) {
    return Refuse(mutation.row(), "the mutation has no edits");
  }
  for (const Edit& edit : mutation.edits()) {
    STOA_RETURN_IF_ERROR(ValidateEdit(mutation.row(), edit, schema));
  }
  for (const Condition& condition : mutation.conditions()) {
    STOA_RETURN_IF_ERROR(condition.filter.empty()
                             ? schema.FamilyIndex(condition.family).status()
                             : condition.filter.status());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateValueSize(const TableSchema& table, absl::string_view row,
                               size_t value_bytes) {
  if (static_cast<int64_t>(value_bytes) <= table.max_value_bytes) {
    return absl::OkStatus();
  }
  return Refuse(row,
                "a value of %d bytes is over the limit of %d of table '%s'",
                value_bytes, table.max_value_bytes, table.name);
}

absl::Status ValidateWrite(const WriteRequest& request, int64_t bytes,
                           const RegionSchema& schema) {
  if (request.rows.empty())
    return absl::InvalidArgumentError("a write needs a row");
  for (const RowMutation& mutation : request.rows) {
    STOA_RETURN_IF_ERROR(ValidateMutation(mutation, schema));
  }
  return CheckWriteSize(bytes);
}

}  // namespace stoa
