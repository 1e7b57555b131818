#include "db/fs/posix_write.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "db/base/check.h"

namespace stoa {
namespace {

constexpr size_t kPieceBytes = 4 << 20;

size_t WholePages(size_t bytes) {
  return (bytes + kDirectPageBytes - 1) / kDirectPageBytes * kDirectPageBytes;
}

}  // namespace

int WriteAll(int fd, int64_t offset, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return errno;
    bytes.remove_prefix(count);
    offset += count;
  }
  return 0;
}

int WriteDirect(int fd, int64_t offset, absl::string_view head,
                absl::string_view bytes) {
  const size_t room =
      std::min(WholePages(head.size() + bytes.size()), kPieceBytes);
  const std::unique_ptr<char, decltype(&std::free)> piece(
      static_cast<char*>(std::aligned_alloc(kDirectPageBytes, room)),
      &std::free);
  STOA_CHECK(piece != nullptr);
  if (fcntl(fd, F_SETFL, O_DIRECT) != 0) return EINVAL;
  int error = 0;
  for (size_t size = head.copy(piece.get(), room); error == 0 && !bytes.empty();
       size = 0) {
    const size_t copied = bytes.copy(piece.get() + size, room - size);
    bytes.remove_prefix(copied);
    size += copied;
    std::fill(piece.get() + size, piece.get() + WholePages(size), '\0');
    error = WriteAll(fd, offset, {piece.get(), WholePages(size)});
    offset += static_cast<int64_t>(size);
  }
  return fcntl(fd, F_SETFL, 0) == 0 ? error : errno;
}

}  // namespace stoa
