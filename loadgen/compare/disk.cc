#include "loadgen/compare/disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "loadgen/workload/random.h"
#include "loadgen/workload/tally.h"

namespace stoa::loadgen {
namespace {

struct alignas(4096) DiskPiece {
  uint64_t words[(4 << 20) / sizeof(uint64_t)];
};

}  // namespace

absl::Status SyncDisk(const std::string& folder) {
  const int fd = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  const absl::Cleanup closer = [fd] { close(fd); };
  if (fd >= 0 && syncfs(fd) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot sync " + folder);
}

absl::StatusOr<double> MeasureDisk(const std::string& folder, int64_t bytes) {
  const std::string path = folder + "/disk-probe";
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
  if (fd < 0) return absl::ErrnoToStatus(errno, "cannot make " + path);
  const absl::Cleanup remover = [&] {
    close(fd);
    unlink(path.c_str());
  };
  fcntl(fd, F_SETFL, O_DIRECT);
  const auto piece = std::make_unique<DiskPiece>();
  Random random(/*seed=*/0);
  for (uint64_t& word : piece->words) word = random.Next();

  const int64_t start_ns = NowNanos();
  int64_t written = 0;
  while (written < bytes) {
    const ssize_t count = write(fd, piece.get(), sizeof(DiskPiece));
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot write " + path);
    written += count;
  }
  if (fdatasync(fd) != 0) {
    return absl::ErrnoToStatus(errno, "cannot sync " + path);
  }
  return 1e9 * static_cast<double>(written) /
         static_cast<double>(NowNanos() - start_ns);
}

}  // namespace stoa::loadgen
