#include "db/fs/posix_file_system.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "db/fs/descriptor.h"
#include "db/fs/file_errors.h"
#include "db/fs/path.h"
#include "db/fs/posix_write.h"
#include "stoa/status.h"

namespace stoa {
namespace {

class PosixReadableFile final : public ReadableFile {
 public:
  PosixReadableFile(std::string name, Descriptor fd, int64_t size)
      : name_(std::move(name)), fd_(std::move(fd)), size_(size) {}

  const std::string& name() const override { return name_; }
  int64_t size() const override { return size_; }

  absl::Status ReadAt(int64_t offset, absl::Span<char> out) const override {
    if (offset < 0 || offset > size_ - std::ssize(out)) {
      return ReadPastEndError(name_, offset, out.size());
    }
    while (!out.empty()) {
      const ssize_t count = pread(fd_.get(), out.data(), out.size(), offset);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return FileError(errno, "read", name_);
      if (count == 0) return ReadPastEndError(name_, offset, out.size());
      out.remove_prefix(count);
      offset += count;
    }
    return absl::OkStatus();
  }

 private:
  const std::string name_;
  const Descriptor fd_;
  const int64_t size_;
};

class PosixWritableFile : public WritableFile {
 public:
  PosixWritableFile(std::string name, Descriptor fd)
      : name_(std::move(name)), fd_(std::move(fd)) {}

  const std::string& name() const override { return name_; }

  absl::Status Append(absl::string_view bytes) override {
    const int error = WriteAll(fd(), end_, bytes);
    if (error != 0) return FileError(error, "write", name_);
    end_ += std::ssize(bytes);
    StartWriteBack();
    return absl::OkStatus();
  }

  absl::Status Sync() override {
    if (fdatasync(fd()) != 0) return FileError(errno, "sync", name_);
    return absl::OkStatus();
  }

 protected:
  int fd() const { return fd_.get(); }
  int64_t end() const { return end_; }
  // For bytes that went to the disk some other way.
  void Skip(int64_t bytes) { written_back_ = end_ += bytes; }

 private:
  static constexpr int64_t kWriteBackBytes = 1 << 20;

  // Otherwise one sync would hand the disk the whole file, and the syncs that
  // writers are waiting for would queue behind it.
  void StartWriteBack() {
    const int64_t until = end_ - end_ % kWriteBackBytes;
    if (until <= written_back_) return;
    // Only a hint: Sync reports what fails.
    sync_file_range(fd(), written_back_, until - written_back_,
                    SYNC_FILE_RANGE_WRITE);
    written_back_ = until;
  }

  const std::string name_;
  const Descriptor fd_;
  int64_t end_ = 0;
  int64_t written_back_ = 0;
};

// Keeps zeros written ahead of the end. A sync into blocks that were written
// before changes no metadata, so it skips the file system's journal and takes
// less than half as long. Space from fallocate would not do: the first write to
// each of its blocks changes metadata too.
//
// A large append that is likely to be synced goes past the page cache: nobody
// will read it, and filling the cache can take longer than the disk does.
class LogFile final : public PosixWritableFile {
 public:
  using PosixWritableFile::PosixWritableFile;

  absl::Status Append(absl::string_view bytes) override {
    if (bytes.size() >= kDirectBytes && synced_ == end() && allows_direct_) {
      const int error =
          WriteDirect(fd(), end() - std::ssize(last_page_), last_page_, bytes);
      if (error == 0) {
        Skip(std::ssize(bytes));
        KeepLastPage(bytes);
        return absl::OkStatus();
      }
      if (error != EINVAL) return FileError(error, "write", name());
      allows_direct_ = false;
    }
    STOA_RETURN_IF_ERROR(PosixWritableFile::Append(bytes));
    KeepLastPage(bytes);
    return absl::OkStatus();
  }

  absl::Status Sync() override {
    const int64_t step = end() - std::exchange(synced_, end());
    small_syncs_ = step <= kSmallSyncBytes ? small_syncs_ + 1 : 0;
    if (small_syncs_ >= kSmallSyncsInARow && end() + step > zeroed_) {
      WriteZerosAhead();
    }
    STOA_RETURN_IF_ERROR(PosixWritableFile::Sync());
    // If the name is still there, a later fence will find what was written.
    if (access(name().c_str(), F_OK) == 0) return absl::OkStatus();
    return errno == ENOENT ? FencedError(name())
                           : FileError(errno, "sync", name());
  }

 private:
  // Above this, writing every byte twice costs more than the journal does.
  static constexpr int64_t kSmallSyncBytes = 32 << 10;
  static constexpr int kSmallSyncsInARow = 4;
  static constexpr int64_t kMinAheadBytes = 16 << 10;
  static constexpr int64_t kMaxAheadBytes = 512 << 10;

  static constexpr size_t kDirectBytes = 256 << 10;

  void KeepLastPage(absl::string_view appended) {
    const size_t size = end() % kDirectPageBytes;
    if (size <= appended.size()) {
      last_page_.clear();
      appended.remove_prefix(appended.size() - size);
    }
    last_page_.append(appended.data(), appended.size());
  }

  void WriteZerosAhead() {
    static char zeros[kMaxAheadBytes];  // Not const, which would store them.
    const int64_t from = std::max(zeroed_, end());
    // A failure costs only speed: a full disk is for Append to report.
    const ssize_t count = pwrite(
        fd(), zeros, std::clamp(end(), kMinAheadBytes, kMaxAheadBytes), from);
    if (count > 0) zeroed_ = from + count;
  }

  int64_t synced_ = 0;
  int64_t zeroed_ = 0;
  int64_t small_syncs_ = 0;
  bool allows_direct_ = true;
  std::string last_page_;  // What has been appended to it so far.
};

absl::Status SyncFolderAt(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(const Descriptor fd,
                        Descriptor::Open(path, O_RDONLY | O_DIRECTORY));
  if (fsync(fd.get()) != 0) return FileError(errno, "sync", path);
  return absl::OkStatus();
}

// Syncs the entry even if it is there: whoever made it may not have yet.
absl::Status CreateFolderAt(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
    return FileError(errno, "create the folder", path.native());
  }
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    return FileError(ENOTDIR, "create the folder", path.native());
  }
  return SyncFolderAt(path / "..");
}

class PosixFileSystem final : public FileSystem {
 public:
  explicit PosixFileSystem(std::string root) : root_(std::move(root)) {}

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    std::string name = FullPath(path);
    STOA_ASSIGN_OR_RETURN(Descriptor fd, Descriptor::Open(name, O_RDONLY));
    struct stat info {};
    if (fstat(fd.get(), &info) != 0) return FileError(errno, "open", name);
    if (S_ISDIR(info.st_mode)) return FileError(EISDIR, "open", name);
    return std::make_unique<PosixReadableFile>(std::move(name), std::move(fd),
                                               info.st_size);
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    std::string name = FullPath(path);
    STOA_ASSIGN_OR_RETURN(Descriptor fd,
                          Descriptor::Open(name, O_WRONLY | O_CREAT | O_EXCL));
    if (use == FileUse::kLog) {
      return std::make_unique<LogFile>(std::move(name), std::move(fd));
    }
    return std::make_unique<PosixWritableFile>(std::move(name), std::move(fd));
  }

  absl::Status CreateFolder(absl::string_view path) override {
    std::filesystem::path folder;
    for (const auto& name : std::filesystem::path(root_)) {
      folder /= name;
      // The folders above the root are not ours, and may be unreadable.
      std::error_code ignored;
      if (std::filesystem::is_directory(folder, ignored)) continue;
      STOA_RETURN_IF_ERROR(CreateFolderAt(folder));
    }
    for (const auto& name : std::filesystem::path(std::string(path))) {
      folder /= name;
      STOA_RETURN_IF_ERROR(CreateFolderAt(folder));
    }
    return absl::OkStatus();
  }

  absl::Status SyncFolder(absl::string_view path) override {
    return SyncFolderAt(FullPath(path));
  }

  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    const std::string name = FullPath(folder);
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(name, error), end;
         !error && entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) return FileError(error.value(), "list", name);
    std::sort(names.begin(), names.end());
    return names;
  }

  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    const std::string source = FullPath(from);
    const std::string target = FullPath(to);
    if (renameat2(AT_FDCWD, source.c_str(), AT_FDCWD, target.c_str(),
                  RENAME_NOREPLACE) == 0) {
      return absl::OkStatus();
    }
    const int error = errno;
    return FileError(error, "rename", absl::StrCat(source, " to ", target));
  }

  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    return RenameDurablyIfThere(*this, from, to);
  }

  absl::Status Remove(absl::string_view path) override {
    const std::string name = FullPath(path);
    std::error_code error;
    std::filesystem::remove_all(name, error);
    if (error) return FileError(error.value(), "remove", name);
    return absl::OkStatus();
  }

 private:
  std::string FullPath(absl::string_view path) const {
    return JoinPath(root_, path);
  }

  const std::string root_;
};

}  // namespace

std::shared_ptr<FileSystem> NewPosixFileSystem(std::string root) {
  if (root.empty()) root.push_back('.');
  return std::make_shared<PosixFileSystem>(std::move(root));
}

}  // namespace stoa
