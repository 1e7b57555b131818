#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace stoa {

inline constexpr size_t kDirectPageBytes = 4096;

// Returns 0 or an errno.
int WriteAll(int fd, int64_t offset, absl::string_view bytes);

// Writes `head`, `bytes` and zeros up to the end of their last page, past the
// page cache. `offset` starts a page, and `head` is shorter than one. Returns 0
// or an errno: EINVAL means that the file takes only ordinary writes.
int WriteDirect(int fd, int64_t offset, absl::string_view head,
                absl::string_view bytes);

}  // namespace stoa
