#include "adaggregator/store/rejects.h"

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr size_t kKeptRecordBytes = 4096;

}  // namespace

RowMutation KeepReject(absl::string_view mark_name, int64_t position,
                       const Reject& reject) {
  return RowMutation(absl::StrCat(mark_name, "@", EncodeInt64(position)))
      .Set(kInfoFamily, "where", reject.where)
      .Set(kInfoFamily, "reason", std::string(reject.reason))
      .Set(kInfoFamily, "record",
           std::string(reject.record.substr(0, kKeptRecordBytes)));
}

absl::Status ForEachReject(const Tables& tables,
                           absl::FunctionRef<absl::Status(const Reject&)> use) {
  for (const absl::StatusOr<Row>& row : tables.rejects.Scan()) {
    if (!row.ok()) return row.status();
    const auto value = [&row](absl::string_view column) {
      return row->Value(kInfoFamily, column).value_or("");
    };
    STOA_RETURN_IF_ERROR(
        use({std::string(value("where")), value("reason"), value("record")}));
  }
  return absl::OkStatus();
}

}  // namespace stoa::ads
