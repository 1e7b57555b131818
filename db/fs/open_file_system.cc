#include "db/fs/open_file_system.h"

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "db/fs/posix_file_system.h"

namespace stoa {

absl::StatusOr<std::shared_ptr<FileSystem>> OpenFileSystem(
    absl::string_view root, const FileSystemOptions& /*options*/) {
  constexpr absl::string_view kFile = "file://";
  if (absl::StartsWithIgnoreCase(root, "file:///")) {
    return NewPosixFileSystem(std::string(root.substr(kFile.size())));
  }
  if (root.empty() || absl::StrContains(root, ":/")) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "cannot keep files at '%s': give a folder or file:///PATH", root));
  }
  return NewPosixFileSystem(std::string(root));
}

}  // namespace stoa
