#include "db/model/request_limits.h"

#include "absl/strings/str_cat.h"
#include "stoa/limits.h"

namespace stoa {

absl::Status CheckSize(absl::string_view what, int64_t bytes, int64_t limit) {
  if (bytes <= limit) [[likely]] {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      what, " has ", bytes, " bytes; the limit is ", limit, " bytes"));
}

absl::Status CheckRowKey(absl::string_view row) {
  if (row.empty()) return absl::InvalidArgumentError("the row key is empty");
  return CheckSize("the row key", std::ssize(row), limits::kRowKeyBytes);
}

absl::Status CheckWriteSize(int64_t bytes) {
  return CheckSize("the mutation", bytes, limits::kRequestBytes);
}

}  // namespace stoa
