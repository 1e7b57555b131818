#include "adaggregator/files/text_file.h"

#include <sys/stat.h>

#include <cerrno>

#include "absl/strings/match.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr size_t kBufferBytes = 4 * kMaxRecordBytes;
constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
// UTF-16 and compressed files have a zero byte this early.
constexpr size_t kSignatureBytes = 16;

}  // namespace

absl::StatusOr<TextFile> TextFile::Open(const std::string& path) {
  struct stat about = {};
  if (stat(path.c_str(), &about) == 0 && !S_ISREG(about.st_mode)) {
    return absl::InvalidArgumentError(
        S_ISDIR(about.st_mode) ? "it is a folder; name the files in it"
                               : "it is not a file; save its output to one");
  }
  Handle handle(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (handle == nullptr) return absl::ErrnoToStatus(errno, "cannot open it");
  TextFile file(std::move(handle));
  STOA_RETURN_IF_ERROR(file.Rewind());
  return file;
}

absl::Status TextFile::Rewind() {
  std::rewind(file_.get());
  buffer_.clear();
  start_ = 0;
  read_all_ = false;
  line_ = 1;
  STOA_ASSIGN_OR_RETURN(const absl::string_view text, Peek());
  if (absl::StrContains(text.substr(0, kSignatureBytes), '\0')) {
    return absl::InvalidArgumentError(
        "it is not UTF-8 text; unpack it, or save it as UTF-8");
  }
  if (absl::StartsWith(text, kByteOrderMark)) start_ = kByteOrderMark.size();
  if (!absl::StrContains(text, '\n') && absl::StrContains(text, '\r')) {
    line_end_ = '\r';
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> TextFile::Peek() {
  if (!read_all_ && buffer_.size() - start_ <= kMaxRecordBytes) {
    buffer_.erase(0, start_);
    start_ = 0;
    const size_t kept = buffer_.size();
    buffer_.resize(kBufferBytes);
    buffer_.resize(kept + std::fread(buffer_.data() + kept, 1,
                                     kBufferBytes - kept, file_.get()));
    if (std::ferror(file_.get()) != 0) {
      return absl::ErrnoToStatus(errno, "cannot read it");
    }
    read_all_ = buffer_.size() < kBufferBytes;
  }
  return absl::string_view(buffer_).substr(start_);
}

void TextFile::Skip(size_t bytes) {
  const auto skipped = std::string_view(buffer_).substr(start_, bytes);
  for (size_t end = skipped.find(line_end_); end != skipped.npos;
       end = skipped.find(line_end_, end + 1)) {
    ++line_;
  }
  start_ += skipped.size();
}

}  // namespace stoa::ads
