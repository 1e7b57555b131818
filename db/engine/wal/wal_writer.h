#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "db/engine/wal/wal.h"
#include "db/engine/wal/wal_buffer.h"
#include "db/engine/wal/wal_format.h"
#include "db/fs/file_system.h"

namespace stoa {

// Writes the chain of files of one log. Any error gives up the current file.
// For one thread at a time, except where noted.
class WalWriter {
 public:
  WalWriter(FileSystem& fs, std::string folder, const WalOptions& options);

  // Whether the current file is full or given up.
  bool needs_new_file() const {
    return file_ == nullptr || written_ >= file_bytes_;
  }
  // Whether the next write takes more than a copy to the operating system.
  bool write_would_block() const { return writes_block_ || needs_new_file(); }
  // Syncs the current file, if there is one, and makes the next one durable.
  absl::Status StartFile();

  // These need a current file.
  absl::Status Write(WalBuffer& records);
  absl::Status Sync();
  // Syncs the file and ends it with a mark that says so.
  absl::Status Finish();

  // Thread-safe.
  uint64_t current_file() const { return current_file_; }
  absl::Status RemoveFilesBefore(uint64_t number) const;

 private:
  absl::Status Append(absl::string_view bytes);
  absl::Status CreateFile();
  void LeaveFile();
  std::string CurrentPath() const;

  FileSystem& fs_;
  const std::string folder_;
  const uint64_t file_bytes_;
  const bool writes_block_;
  WalFileHeader header_;
  std::unique_ptr<WritableFile> file_;
  uint64_t written_ = 0;
  uint64_t synced_ = 0;
  std::atomic<uint64_t> current_file_ = 0;
};

}  // namespace stoa
