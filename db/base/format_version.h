#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/base/coding.h"

namespace stoa {

// Reads the varint with which a stored record, called `what`, begins. A version
// above `known` is FAILED_PRECONDITION. Any other mismatch is damage, and fails
// the reader.
absl::Status ReadFormatVersion(ByteReader& reader, uint64_t known,
                               absl::string_view what);

}  // namespace stoa
