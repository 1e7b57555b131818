#include "db/fs/folder_lock.h"

#include <sys/file.h>
#include <sys/stat.h>

#include "absl/strings/str_cat.h"
#include "db/fs/file_errors.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<FolderLock> FolderLock::Acquire(const std::string& folder,
                                               Mode mode) {
  // It fails for another user's folder, such as a mounted volume. What we make
  // inside is private in any case.
  chmod(folder.c_str(), S_IRWXU);
  const std::string path = JoinPath(folder, kFileName);
  STOA_ASSIGN_OR_RETURN(Descriptor file,
                        Descriptor::Open(path, O_RDWR | O_CREAT));
  if (flock(file.get(), (mode == Mode::kAlone ? LOCK_EX : LOCK_SH) | LOCK_NB) ==
      0) {
    return FolderLock(std::move(file));
  }
  if (errno != EWOULDBLOCK) return FileError(errno, "lock", path);
  return absl::FailedPreconditionError(absl::StrCat(
      folder, " is in use: a running program holds the lock on ", path));
}

}  // namespace stoa
