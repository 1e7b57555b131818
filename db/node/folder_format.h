#pragma once

#include "absl/status/status.h"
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

// Makes a database of a folder for which that is NOT_FOUND.
absl::Status FormatFolder(FileSystem& fs);

}  // namespace stoa
