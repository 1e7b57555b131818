#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace stoa {

// "cannot ACTION PATH: reason", with the code that FileSystem promises for the
// errno value `error`.
absl::Status FileError(int error, absl::string_view action,
                       absl::string_view path);

absl::Status FencedError(absl::string_view path);

absl::Status ReadPastEndError(absl::string_view path, int64_t offset,
                              size_t bytes);

}  // namespace stoa
