#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

namespace stoa {

// Gives `visit` every record in the folder of a Wal that nobody writes to any
// more, in order, in bounded memory, and stops at its first error. A torn tail
// ends a file quietly. Damage to bytes that the log knew to be synced is
// DATA_LOSS, with the file and the offset; so is a file missing between others.
absl::Status ReadWal(FileSystem& fs, absl::string_view folder,
                     absl::FunctionRef<absl::Status(absl::string_view)> visit);

}  // namespace stoa
