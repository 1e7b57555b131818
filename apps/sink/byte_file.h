#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's own name.

namespace stoa::apps::sink {

// The bytes of a file, unpacked if it is gzipped, as often as they are wanted.
class ByteFile {
 public:
  // "-" is standard input. That, or a pipe, is first copied to its end into a
  // nameless file in the folder for temporary files. A gzipped file is first
  // checked to its end, so that nothing of a damaged one is used.
  static absl::StatusOr<ByteFile> Open(const std::string& path);

  // Returns fewer than `size` bytes only at the end.
  absl::StatusOr<size_t> Read(char* to, size_t size);
  absl::Status Rewind();

  // Both are in bytes as they are stored.
  int64_t size() const { return size_; }
  int64_t offset() const;

 private:
  using Handle = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;
  ByteFile(Handle file, int64_t size) : file_(std::move(file)), size_(size) {}

  Handle file_;
  int64_t size_;
};

}  // namespace stoa::apps::sink
