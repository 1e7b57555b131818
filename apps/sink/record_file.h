#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/sink/text_file.h"

namespace stoa::apps::sink {

// Its views last until the file's next one is read.
struct FileRecord {
  absl::string_view text;  // Without white space at either end.
  // What recognizes it in another copy of the file.
  absl::string_view identity;
  int64_t line = 0;
  // False if the file ends before the line does: it may be half written.
  bool terminated = true;
  // Then `text` is only its start, and it is rejected undecoded.
  bool too_long = false;
};

// The records of a text file: its lines that are not blank. A format with
// headers, or with records of several lines, overrides the protected methods.
class RecordFile {
 public:
  // TextFile says what `path` can be.
  static absl::StatusOr<RecordFile> Open(const std::string& path);

  explicit RecordFile(TextFile file) : file_(std::move(file)) {}
  RecordFile(RecordFile&&) = default;
  virtual ~RecordFile() = default;

  const TextFile& text_file() const { return file_; }

  // Returns nullopt at the end.
  absl::StatusOr<std::optional<FileRecord>> Next();
  // Goes back to the first record.
  absl::Status Rewind();

 protected:
  // The size, without its line end, of the record that `text` starts with.
  virtual size_t Measure(absl::string_view text);
  // The next three are about what was last measured.
  // Whether it is passed over, as no record.
  virtual bool IsFiller(absl::string_view text) const { return text.empty(); }
  // An error means that the file cannot be read from here on.
  virtual absl::Status Check() const { return absl::OkStatus(); }
  virtual absl::string_view Identity(absl::string_view text) { return text; }

  // The records start this far into the text.
  absl::Status StartAt(size_t bytes);
  const FileRecord& record() const { return record_; }

 private:
  absl::Status SkipLongLine();

  TextFile file_;
  size_t start_ = 0;
  FileRecord record_;
};

// The reason for which a record that is too_long is rejected.
absl::Status RecordIsTooLong();
// For when a stop is requested while a file is read.
absl::Status ImportIsInterrupted();

}  // namespace stoa::apps::sink
