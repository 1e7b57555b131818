#include "db/engine/wal/wal_folder.h"

#include <algorithm>

#include "db/engine/wal/wal_format.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<std::vector<uint64_t>> ListWalFiles(FileSystem& fs,
                                                   absl::string_view folder) {
  STOA_ASSIGN_OR_RETURN(const auto names, fs.List(folder));
  std::vector<uint64_t> numbers;
  for (const std::string& name : names) {
    if (const auto number = ParseWalFileName(name)) numbers.push_back(*number);
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

absl::Status RemoveWalFilesBefore(FileSystem& fs, absl::string_view folder,
                                  uint64_t number) {
  STOA_ASSIGN_OR_RETURN(auto files, ListWalFiles(fs, folder));
  std::erase_if(files, [&](uint64_t file) { return file >= number; });
  if (files.empty()) return absl::OkStatus();
  // An earlier call may have failed between a removal and its sync.
  STOA_RETURN_IF_ERROR(fs.SyncFolder(folder));
  for (const uint64_t file : files) {
    STOA_RETURN_IF_ERROR(fs.Remove(JoinPath(folder, WalFileName(file))));
    STOA_RETURN_IF_ERROR(fs.SyncFolder(folder));
  }
  return absl::OkStatus();
}

}  // namespace stoa
