#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

namespace stoa {

// The numbers of a log's files, rising.
absl::StatusOr<std::vector<uint64_t>> ListWalFiles(FileSystem& fs,
                                                   absl::string_view folder);

// Removes the files numbered below `number`, durably. A crash on the way leaves
// no gap among the rest.
absl::Status RemoveWalFilesBefore(FileSystem& fs, absl::string_view folder,
                                  uint64_t number);

}  // namespace stoa
