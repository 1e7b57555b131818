#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/engine/region_schema.h"
#include "db/model/requests.h"

// Each failure here is INVALID_ARGUMENT, and names the limit.
namespace stoa {

absl::Status ValidateValueSize(const TableSchema& table, absl::string_view row,
                               size_t value_bytes);

// All that can be checked without reading. `bytes` is the sum of the mutations'
// sizes.
absl::Status ValidateWrite(const WriteRequest& request, int64_t bytes,
                           const RegionSchema& schema);

}  // namespace stoa
