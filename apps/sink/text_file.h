#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/sink/byte_file.h"

namespace stoa::apps::sink {

inline constexpr size_t kMaxRecordBytes = 1 << 20;

// What people call the file at `path`. Displayable.
std::string FileName(const std::string& path);

// Reads a file of any size as UTF-8, through a window that moves line by line.
// The file is UTF-8, or UTF-16 with a byte order mark.
class TextFile {
 public:
  // ByteFile says what `path` can be.
  static absl::StatusOr<TextFile> Open(const std::string& path);

  const std::string& name() const { return name_; }
  const ByteFile& bytes() const { return file_; }

  absl::Status Rewind();

  // The unread text: all of it, or more than kMaxRecordBytes. Valid until the
  // next call of Peek or Rewind.
  absl::StatusOr<absl::string_view> Peek();
  // Moves past that much of what Peek returned.
  void Skip(size_t bytes);

  // The line at which the unread text starts, from 1.
  int64_t line() const { return line_; }
  // '\n', or '\r' in a file that has only those.
  char line_end() const { return line_end_; }

 private:
  TextFile(std::string name, ByteFile file)
      : name_(std::move(name)), file_(std::move(file)) {}

  absl::Status DetectEncoding();
  absl::Status ReadInto(std::string& bytes);
  void ConvertUtf16();

  std::string name_;
  ByteFile file_;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, iconv_close};
  std::string utf16_;  // Read, and not yet converted.
  std::string buffer_;
  size_t start_ = 0;  // Of the unread text in buffer_.
  bool read_all_ = false;
  int64_t line_ = 1;
  char line_end_ = '\n';
};

}  // namespace stoa::apps::sink
