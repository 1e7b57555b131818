#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace stoa {

// Safe to call from many threads. Whether it stays readable after the file is
// removed or renamed depends on the file system: on HDFS it does not.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  // The full path, for messages.
  virtual const std::string& name() const = 0;
  virtual int64_t size() const = 0;
  // How many of its bytes have a replica on this host. Does no I/O.
  virtual int64_t local_bytes() const { return size(); }
  // Fills all of `out`. Reading past the end is DATA_LOSS.
  virtual absl::Status ReadAt(int64_t offset, absl::Span<char> out) const = 0;
};

// For one thread at a time. After any error, give the file up: a later Sync
// would prove nothing. Destruction closes it without syncing.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  virtual const std::string& name() const = 0;
  // After OK a log's bytes survive the death of this process. Those of a bulk
  // file may be buffered until Sync.
  virtual absl::Status Append(absl::string_view bytes) = 0;
  // After OK the bytes survive a power cut, if the file's folder is synced too.
  // Fails for a log that has been fenced.
  virtual absl::Status Sync() = 0;
};

// How a new file will be written.
enum class FileUse : uint8_t {
  kBulk,  // Large appends, and one sync at the end, which completes it.
  kLog,   // Small appends, each synced. Readers may see zeros after the end.
};

// The files of one database. Paths are relative to its root, with '/' between
// names; "" is the root. Thread-safe. Errors name the full path. A missing file
// is NOT_FOUND, a taken name ALREADY_EXISTS, a full disk RESOURCE_EXHAUSTED and
// any other I/O error UNAVAILABLE or PERMISSION_DENIED.
//
// Creating, renaming or removing a file is durable only after SyncFolder.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) = 0;
  // Never replaces a file, and never creates its folder.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> Create(
      absl::string_view path, FileUse use) = 0;
  // Makes the folder and its parents, durably. OK if it exists.
  virtual absl::Status CreateFolder(absl::string_view path) = 0;
  virtual absl::Status SyncFolder(absl::string_view path) = 0;
  // The sorted names of the files and folders directly inside.
  virtual absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) = 0;
  // Atomic, for a file or a folder. Never replaces `to`.
  virtual absl::Status Rename(absl::string_view from, absl::string_view to) = 0;
  // Durably renames a folder of logs, with its subfolders, and stops their
  // writer, who may be alive in another process. After OK, Open finds under
  // `to` every byte that the writer was or will be told is synced. The name
  // `from` must not be used again. Can be repeated after a crash, or called by
  // two at once; OK if neither folder exists.
  virtual absl::Status Fence(absl::string_view from, absl::string_view to) = 0;
  // A file, or a folder with all that is in it. OK if it is missing.
  virtual absl::Status Remove(absl::string_view path) = 0;
};

absl::StatusOr<std::string> ReadFile(FileSystem& fs, absl::string_view path);

// Like List, but takes a missing folder for an empty one.
absl::StatusOr<std::vector<std::string>> ListIfThere(FileSystem& fs,
                                                     absl::string_view folder);

// The first step of Fence. OK if `from` is missing.
absl::Status RenameDurablyIfThere(FileSystem& fs, absl::string_view from,
                                  absl::string_view to);

// Makes a file appear whole and durably, or fails with ALREADY_EXISTS. A crash
// can leave a file whose name ends in ".tmp" beside it.
absl::Status PublishFile(FileSystem& fs, absl::string_view path,
                         absl::string_view contents);

}  // namespace stoa
