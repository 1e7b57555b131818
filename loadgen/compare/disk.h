#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace stoa::loadgen {

// Writes all that is cached for the file system of `folder` to its disk.
absl::Status SyncDisk(const std::string& folder);

// The bytes a second at which that disk takes a new file of about this size, in
// large pieces with one sync at the end. It bypasses the page cache where the
// file system allows that.
absl::StatusOr<double> MeasureDisk(const std::string& folder, int64_t bytes);

}  // namespace stoa::loadgen
