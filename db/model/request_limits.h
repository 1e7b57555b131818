#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

// The limits that need no schema, which clients and servers both enforce. Each
// failure is INVALID_ARGUMENT, and names the limit.
namespace stoa {

// `what` is the subject of the message, such as "the row key".
absl::Status CheckSize(absl::string_view what, int64_t bytes, int64_t limit);

absl::Status CheckRowKey(absl::string_view row);

// `bytes` is the sum of RowMutation::ByteSize over the write's rows.
absl::Status CheckWriteSize(int64_t bytes);

}  // namespace stoa
