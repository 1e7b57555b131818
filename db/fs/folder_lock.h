#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/descriptor.h"

namespace stoa {

// The right to use a local folder: alone, among all processes and within this
// one, or shared by the processes of a cluster. It ends with this object, or
// with the process.
class FolderLock {
 public:
  // The file that is locked. It stays behind, empty.
  static constexpr absl::string_view kFileName = "LOCK";

  enum class Mode : uint8_t { kAlone, kShared };

  // Never waits: a lock that is held is FAILED_PRECONDITION, and nothing else
  // is. The folder must exist.
  static absl::StatusOr<FolderLock> Acquire(const std::string& folder,
                                            Mode mode = Mode::kAlone);

 private:
  explicit FolderLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

}  // namespace stoa
