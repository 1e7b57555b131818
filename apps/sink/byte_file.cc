#include "apps/sink/byte_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "apps/shutdown.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr size_t kPieceBytes = 256 << 10;
constexpr int kStopCheckMs = 100;

absl::Status Interrupted() {
  return absl::CancelledError("interrupted; nothing of it was counted");
}

absl::Status Copy(int from, int to, const std::string& folder) {
  std::string piece(kPieceBytes, '\0');
  while (!StopRequested()) {
    pollfd readable = {.fd = from, .events = POLLIN};
    if (poll(&readable, 1, kStopCheckMs) <= 0) continue;
    const ssize_t size = read(from, piece.data(), piece.size());
    if (size < 0) return absl::ErrnoToStatus(errno, "cannot read it");
    // The signal that ends this program may have ended the writer first.
    if (size == 0) return StopRequested() ? Interrupted() : absl::OkStatus();
    for (ssize_t done = 0, written = 0; done < size; done += written) {
      written = write(to, piece.data() + done, size - done);
      if (written < 0) {
        return absl::ErrnoToStatus(errno, "cannot copy it to " + folder);
      }
    }
  }
  return Interrupted();
}

// Returns the descriptor of a copy.
absl::StatusOr<int> Spool(int stream) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr ? chosen : "/var/tmp";
  std::string path = folder + "/stoa-XXXXXX";
  const int copy = mkostemp(path.data(), O_CLOEXEC);
  if (copy < 0)
    return absl::ErrnoToStatus(errno, "cannot copy it to " + folder);
  unlink(path.c_str());
  absl::Cleanup close_copy = [copy] { close(copy); };
  STOA_RETURN_IF_ERROR(Copy(stream, copy, folder));
  lseek(copy, 0, SEEK_SET);
  std::move(close_copy).Cancel();
  return copy;
}

// Returns the descriptor of a regular file.
absl::StatusOr<int> OpenSeekable(const std::string& path) {
  const int opened = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat about = {};
  if (opened < 0 || fstat(opened, &about) != 0) {
    return absl::ErrnoToStatus(errno, "cannot open it");
  }
  if (S_ISREG(about.st_mode)) return opened;
  const absl::Cleanup close_opened = [opened] { close(opened); };
  if (S_ISDIR(about.st_mode)) {
    return absl::InvalidArgumentError("it is a folder; name the files in it");
  }
  if (S_ISFIFO(about.st_mode) || S_ISSOCK(about.st_mode) || path == "-") {
    return Spool(opened);
  }
  return absl::InvalidArgumentError("it is neither a file nor a pipe");
}

}  // namespace

absl::StatusOr<ByteFile> ByteFile::Open(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(const int descriptor, OpenSeekable(path));
  struct stat about = {};
  fstat(descriptor, &about);
  Handle handle(gzdopen(descriptor, "rb"), gzclose);
  if (handle == nullptr) {
    close(descriptor);
    return absl::ResourceExhaustedError("there is no memory to read it");
  }
  gzbuffer(handle.get(), kPieceBytes);
  ByteFile file(std::move(handle), about.st_size);
  STOA_RETURN_IF_ERROR(file.CheckIfPacked());
  return file;
}

absl::Status ByteFile::CheckIfPacked() {
  if (gzdirect(file_.get()) != 0) return absl::OkStatus();
  std::string piece(4 * kPieceBytes, '\0');
  for (size_t size = piece.size(); size == piece.size();) {
    if (StopRequested()) return Interrupted();
    STOA_ASSIGN_OR_RETURN(size, Read(piece.data(), piece.size()));
  }
  return Rewind();
}

absl::StatusOr<size_t> ByteFile::Read(char* to, size_t size) {
  const size_t got = gzfread(to, 1, size, file_.get());
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_OK) return got;
  if (error == Z_ERRNO) return absl::ErrnoToStatus(errno, "cannot read it");
  return absl::DataLossError(error == Z_BUF_ERROR ? "its gzip data is cut short"
                                                  : "its gzip data is damaged");
}

absl::Status ByteFile::Rewind() {
  if (gzrewind(file_.get()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot read it again");
}

int64_t ByteFile::offset() const { return gzoffset(file_.get()); }

}  // namespace stoa::apps::sink
