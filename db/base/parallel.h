#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace stoa {

// Runs work(0) to work(count - 1) on up to `threads` threads, this one among
// them. One failure stops nothing; that with the lowest index is returned.
absl::Status InParallel(size_t count, size_t threads,
                        absl::FunctionRef<absl::Status(size_t)> work);

}  // namespace stoa
