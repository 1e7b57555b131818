#include "apps/sink/byte_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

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

absl::Status BadGzip(bool cut_short) {
  return absl::DataLossError(cut_short ? "its gzip data is cut short"
                                       : "its gzip data is damaged");
}

// gzread stops in silence where a member is followed by anything but another.
// Only zeros, with which tapes and archivers pad, may be passed over.
absl::Status CheckGzip(int descriptor, off_t offset) {
  constexpr int kGzipOnly = MAX_WBITS + 16;
  z_stream stream = {};
  if (inflateInit2(&stream, kGzipOnly) != Z_OK) {
    return absl::ResourceExhaustedError("there is no memory to read it");
  }
  const absl::Cleanup end_stream = [&stream] { inflateEnd(&stream); };
  absl::Status trailing = absl::DataLossError(
      "what follows its gzip data is damaged, or is not gzipped");
  std::vector<Bytef> packed(kPieceBytes);
  std::vector<Bytef> unpacked(kPieceBytes);
  bool in_member = true;
  bool first_member = true;
  bool padding = false;
  while (!StopRequested()) {
    if (stream.avail_in == 0) {
      const ssize_t size =
          pread(descriptor, packed.data(), kPieceBytes, offset);
      if (size < 0) return absl::ErrnoToStatus(errno, "cannot read it");
      if (size == 0)
        return in_member ? BadGzip(/*cut_short=*/true) : absl::OkStatus();
      offset += size;
      stream.next_in = packed.data();
      stream.avail_in = static_cast<uInt>(size);
    }
    padding |= !in_member && *stream.next_in == 0;
    if (padding) {
      const uInt size = std::exchange(stream.avail_in, 0);
      if (std::count(stream.next_in, stream.next_in + size, 0) != size)
        return trailing;
      continue;
    }
    stream.next_out = unpacked.data();
    stream.avail_out = kPieceBytes;
    const int result = inflate(&stream, Z_NO_FLUSH);
    in_member = result != Z_STREAM_END;
    if (!in_member) {
      first_member = false;
      inflateReset(&stream);
    } else if (result != Z_OK) {
      return first_member || stream.total_out > 0 ? BadGzip(/*cut_short=*/false)
                                                  : trailing;
    }
  }
  return Interrupted();
}

}  // namespace

absl::StatusOr<ByteFile> ByteFile::Open(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(const int descriptor, OpenSeekable(path));
  struct stat about = {};
  fstat(descriptor, &about);
  const off_t start = lseek(descriptor, 0, SEEK_CUR);
  Handle handle(gzdopen(descriptor, "rb"), gzclose);
  if (handle == nullptr) {
    close(descriptor);
    return absl::ResourceExhaustedError("there is no memory to read it");
  }
  gzbuffer(handle.get(), kPieceBytes);
  if (gzdirect(handle.get()) == 0)
    STOA_RETURN_IF_ERROR(CheckGzip(descriptor, start));
  return ByteFile(std::move(handle), about.st_size);
}

absl::StatusOr<size_t> ByteFile::Read(char* to, size_t size) {
  const size_t got = gzfread(to, 1, size, file_.get());
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_OK) return got;
  if (error == Z_ERRNO) return absl::ErrnoToStatus(errno, "cannot read it");
  return BadGzip(/*cut_short=*/error == Z_BUF_ERROR);
}

absl::Status ByteFile::Rewind() {
  if (gzrewind(file_.get()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot read it again");
}

int64_t ByteFile::offset() const { return gzoffset(file_.get()); }

}  // namespace stoa::apps::sink
