#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

namespace stoa {

// Holds `bytes` of the disk in the file RESERVE, so that a full disk still has
// room for the writes that it takes to start, and to free space.
//
// Files for which `is_vital` holds give the reserve up when they find the disk
// full: that call fails, and the next try has room. Others are written only
// while the reserve is whole, but for the first bytes of a log.
std::shared_ptr<FileSystem> WithSpaceReserve(
    std::shared_ptr<FileSystem> fs, int64_t bytes,
    std::function<bool(absl::string_view path)> is_vital);

// For a file system that nothing is using.
void GiveUpSpaceReserve(FileSystem& fs);

}  // namespace stoa
