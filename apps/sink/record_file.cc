#include "apps/sink/record_file.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "stoa/status.h"

namespace stoa::apps::sink {

absl::StatusOr<RecordFile> RecordFile::Open(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(TextFile file, TextFile::Open(path));
  return RecordFile(std::move(file));
}

absl::StatusOr<std::optional<FileRecord>> RecordFile::Next() {
  if (record_.too_long) STOA_RETURN_IF_ERROR(SkipLongLine());
  do {
    STOA_ASSIGN_OR_RETURN(absl::string_view text, file_.Peek());
    if (text.empty()) return std::nullopt;
    text = text.substr(0, kMaxRecordBytes + 1);
    const size_t size = Measure(text);
    const bool too_long = size > kMaxRecordBytes;
    record_ = {.text = absl::StripAsciiWhitespace(text.substr(0, size)),
               .line = file_.line(),
               .terminated = size < text.size() || too_long,
               .too_long = too_long};
    if (too_long) break;
    file_.Skip(size + 1);
  } while (IsFiller(record_.text));
  if (!record_.too_long) STOA_RETURN_IF_ERROR(Check());
  record_.identity = record_.too_long ? record_.text : Identity(record_.text);
  return record_;
}

absl::Status RecordFile::Rewind() {
  STOA_RETURN_IF_ERROR(file_.Rewind());
  file_.Skip(start_);
  record_ = {};
  return absl::OkStatus();
}

size_t RecordFile::Measure(absl::string_view text) {
  return std::min(text.find(file_.line_end()), text.size());
}

absl::Status RecordFile::StartAt(size_t bytes) {
  start_ = bytes;
  return Rewind();
}

absl::Status RecordFile::SkipLongLine() {
  while (record_.too_long) {
    STOA_ASSIGN_OR_RETURN(const absl::string_view text, file_.Peek());
    const size_t end = text.find(file_.line_end());
    file_.Skip(std::min(end, text.size()));
    record_.too_long = end == text.npos && !text.empty();
  }
  return absl::OkStatus();
}

absl::Status ImportIsInterrupted() {
  return absl::CancelledError("interrupted; the same command goes on");
}

absl::Status RecordIsTooLong() {
  return absl::InvalidArgumentError(
      absl::StrFormat("it is longer than %d bytes", kMaxRecordBytes));
}

}  // namespace stoa::apps::sink
