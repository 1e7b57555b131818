#include "apps/sink/text_file.h"

#include <cerrno>
#include <utility>

#include "absl/strings/match.h"
#include "apps/text.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr size_t kBufferBytes = 4 * kMaxRecordBytes;
constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
// Other archives than gzip and unmarked UTF-16 have a zero byte this early.
constexpr size_t kSignatureBytes = 16;

}  // namespace

std::string FileName(const std::string& path) {
  return path == "-" ? "standard input" : Displayable(path);
}

absl::StatusOr<TextFile> TextFile::Open(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(ByteFile bytes, ByteFile::Open(path));
  TextFile file(FileName(path), std::move(bytes));
  STOA_RETURN_IF_ERROR(file.DetectEncoding());
  STOA_RETURN_IF_ERROR(file.Rewind());
  return file;
}

absl::Status TextFile::DetectEncoding() {
  std::string mark(2, '\0');
  STOA_RETURN_IF_ERROR(file_.Read(mark.data(), mark.size()).status());
  const bool little_endian = mark == "\xFF\xFE";
  if (!little_endian && mark != "\xFE\xFF") return absl::OkStatus();
  iconv_t opened = iconv_open("UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    return absl::ErrnoToStatus(errno, "cannot convert it from UTF-16");
  }
  from_utf16_.reset(opened);
  return absl::OkStatus();
}

absl::Status TextFile::Rewind() {
  STOA_RETURN_IF_ERROR(file_.Rewind());
  buffer_.clear();
  utf16_.clear();
  start_ = 0;
  read_all_ = false;
  line_ = 1;
  STOA_ASSIGN_OR_RETURN(const absl::string_view text, Peek());
  if (absl::StrContains(text.substr(0, kSignatureBytes), '\0')) {
    return absl::InvalidArgumentError(
        "it is not UTF-8 text; unpack it, or save it as UTF-8");
  }
  if (!absl::StrContains(text, '\n') && absl::StrContains(text, '\r')) {
    line_end_ = '\r';
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> TextFile::Peek() {
  while (true) {
    if (!read_all_ && buffer_.size() - start_ <= kMaxRecordBytes) {
      buffer_.erase(0, start_);
      start_ = 0;
      STOA_RETURN_IF_ERROR(ReadInto(from_utf16_ ? utf16_ : buffer_));
      if (from_utf16_) ConvertUtf16();
    }
    const absl::string_view text = absl::string_view(buffer_).substr(start_);
    // Files that were joined end to end have a mark at each start.
    if (!absl::StartsWith(text, kByteOrderMark)) return text;
    start_ += kByteOrderMark.size();
  }
}

absl::Status TextFile::ReadInto(std::string& bytes) {
  const size_t kept = bytes.size();
  bytes.resize(kBufferBytes);
  STOA_ASSIGN_OR_RETURN(const size_t added,
                        file_.Read(bytes.data() + kept, kBufferBytes - kept));
  bytes.resize(kept + added);
  read_all_ = bytes.size() < kBufferBytes;
  return absl::OkStatus();
}

// A character that the read has cut in two stays in utf16_. A damaged one
// becomes a byte that is not UTF-8, and so costs only its record.
void TextFile::ConvertUtf16() {
  constexpr size_t kUnitBytes = 2;
  char* from = utf16_.data();
  size_t left = utf16_.size();
  size_t room = 2 * left;
  buffer_.resize(buffer_.size() + room);
  char* to = buffer_.data() + buffer_.size() - room;
  while (iconv(from_utf16_.get(), &from, &left, &to, &room) != 0 &&
         errno == EILSEQ) {
    from += kUnitBytes;
    left -= kUnitBytes;
    *to++ = '\xFF';
    --room;
  }
  buffer_.resize(buffer_.size() - room);
  utf16_.erase(0, utf16_.size() - left);
}

void TextFile::Skip(size_t bytes) {
  const auto skipped = std::string_view(buffer_).substr(start_, bytes);
  for (size_t end = skipped.find(line_end_); end != skipped.npos;
       end = skipped.find(line_end_, end + 1)) {
    ++line_;
  }
  start_ += skipped.size();
}

}  // namespace stoa::apps::sink
