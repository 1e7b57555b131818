#include "db/fs/file_errors.h"

#include <cerrno>
#include <system_error>

#include "absl/strings/str_format.h"

namespace stoa {
namespace {

absl::StatusCode CodeOf(int error) {
  switch (error) {
    case ENOENT:
      return absl::StatusCode::kNotFound;
    case EEXIST:
      return absl::StatusCode::kAlreadyExists;
    case ENOSPC:
    case EDQUOT:
      return absl::StatusCode::kResourceExhausted;
    case EACCES:
    case EPERM:
    case EROFS:
      return absl::StatusCode::kPermissionDenied;
    default:
      return absl::StatusCode::kUnavailable;
  }
}

}  // namespace

absl::Status FileError(int error, absl::string_view action,
                       absl::string_view path) {
  return {CodeOf(error),
          absl::StrFormat("cannot %s %s: %s", action, path,
                          std::generic_category().message(error))};
}

absl::Status FencedError(absl::string_view path) {
  return absl::UnavailableError(absl::StrFormat(
      "cannot sync %s: the log has been fenced or removed", path));
}

absl::Status ReadPastEndError(absl::string_view path, int64_t offset,
                              size_t bytes) {
  return absl::DataLossError(absl::StrFormat(
      "cannot read %d bytes at offset %d of %s: the file is too short", bytes,
      offset, path));
}

}  // namespace stoa
