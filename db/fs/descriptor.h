#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "db/fs/file_errors.h"

namespace stoa {

// Owns an open file descriptor.
class Descriptor {
 public:
  // Child processes do not inherit it, and a new file is private to its owner.
  static absl::StatusOr<Descriptor> Open(const std::string& path, int flags) {
    const int fd = open(path.c_str(), flags | O_CLOEXEC, 0600);
    if (fd < 0) {
      return FileError(errno, (flags & O_CREAT) != 0 ? "create" : "open", path);
    }
    return Descriptor(fd);
  }

  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }

 private:
  explicit Descriptor(int fd) : fd_(fd) {}

  int fd_;
};

}  // namespace stoa
