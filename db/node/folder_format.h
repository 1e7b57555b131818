#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

// The file that marks a folder as a database, and says how it is laid out.
namespace stoa {

// Where the owner of a folder serves other processes.
inline constexpr absl::string_view kSocketName = "stoa.sock";

// Whether the folder is a database that this release can open. It only reads.
//   NOT_FOUND            the folder is missing or empty, and could become one
//   FAILED_PRECONDITION  it holds something else, or a newer format
absl::Status CheckFolderFormat(FileSystem& fs);

// Checks the format, or with `create` sets it up if need be. Several processes
// may do so at once.
absl::Status PrepareFolder(FileSystem& fs, bool create);

// Returns what the file holds, which is `contents` unless another came first.
absl::StatusOr<std::string> ReadOrPublish(FileSystem& fs,
                                          absl::string_view path,
                                          absl::string_view contents);

// What tells a cluster's files from another's. The first call picks it.
absl::StatusOr<std::string> DatabaseId(FileSystem& fs);

}  // namespace stoa
