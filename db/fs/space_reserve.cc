#include "db/fs/space_reserve.h"

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "db/base/mutex.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kReserveName = "RESERVE";

class Reserve {
 public:
  Reserve(FileSystem& fs, int64_t bytes) : fs_(fs), bytes_(bytes) {
    const auto file = fs.Open(kReserveName);
    whole_ = file.ok() && (*file)->size() == bytes;
  }

  absl::Status Restore() ABSL_LOCKS_EXCLUDED(mu_) {
    if (whole_) [[likely]]
      return absl::OkStatus();
    const MutexLock lock(mu_);
    absl::Status status = whole_ ? absl::OkStatus() : Write();
    if (!status.ok()) GiveUpSpaceReserve(fs_);
    whole_ = status.ok();
    return status;
  }

  absl::Status AppendVital(WritableFile& file, absl::string_view bytes)
      ABSL_LOCKS_EXCLUDED(mu_) {
    // A try to restore the reserve fills the disk for a moment.
    const MutexLock lock(mu_);
    absl::Status status = file.Append(bytes);
    if (absl::IsResourceExhausted(status)) {
      whole_ = false;
      GiveUpSpaceReserve(fs_);
    }
    return status;
  }

 private:
  absl::Status Write() {
    STOA_RETURN_IF_ERROR(fs_.Remove(kReserveName));
    STOA_ASSIGN_OR_RETURN(const auto file,
                          fs_.Create(kReserveName, FileUse::kBulk));
    return file->Append(std::string(bytes_, '\0'));
  }

  FileSystem& fs_;
  const int64_t bytes_;
  Mutex mu_;
  std::atomic<bool> whole_;  // Changes under the lock.
};

class GuardedFile final : public WritableFile {
 public:
  GuardedFile(std::unique_ptr<WritableFile> file, Reserve& reserve, bool vital,
              bool at_log_start)
      : file_(std::move(file)),
        reserve_(reserve),
        vital_(vital),
        at_log_start_(at_log_start) {}

  const std::string& name() const override { return file_->name(); }

  absl::Status Append(absl::string_view bytes) override {
    if (vital_) return reserve_.AppendVital(*file_, bytes);
    if (!std::exchange(at_log_start_, false)) {
      STOA_RETURN_IF_ERROR(reserve_.Restore());
    }
    return file_->Append(bytes);
  }

  absl::Status Sync() override { return file_->Sync(); }

 private:
  const std::unique_ptr<WritableFile> file_;
  Reserve& reserve_;
  const bool vital_;
  bool at_log_start_;
};

class ReservingFileSystem final : public FileSystem {
 public:
  ReservingFileSystem(std::shared_ptr<FileSystem> fs, int64_t bytes,
                      std::function<bool(absl::string_view)> is_vital)
      : fs_(std::move(fs)),
        is_vital_(std::move(is_vital)),
        reserve_(*fs_, bytes) {}

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    STOA_ASSIGN_OR_RETURN(std::unique_ptr<WritableFile> file,
                          fs_->Create(path, use));
    return std::make_unique<GuardedFile>(std::move(file), reserve_,
                                         is_vital_(path), use == FileUse::kLog);
  }
  absl::Status CreateFolder(absl::string_view path) override {
    return fs_->CreateFolder(path);
  }

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    return fs_->Open(path);
  }
  absl::Status SyncFolder(absl::string_view path) override {
    return fs_->SyncFolder(path);
  }
  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    return fs_->List(folder);
  }
  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    return fs_->Rename(from, to);
  }
  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    return fs_->Fence(from, to);
  }
  absl::Status Remove(absl::string_view path) override {
    return fs_->Remove(path);
  }

 private:
  const std::shared_ptr<FileSystem> fs_;
  const std::function<bool(absl::string_view)> is_vital_;
  Reserve reserve_;
};

}  // namespace

void GiveUpSpaceReserve(FileSystem& fs) {
  fs.Remove(kReserveName).IgnoreError();
}

std::shared_ptr<FileSystem> WithSpaceReserve(
    std::shared_ptr<FileSystem> fs, int64_t bytes,
    std::function<bool(absl::string_view path)> is_vital) {
  return std::make_shared<ReservingFileSystem>(std::move(fs), bytes,
                                               std::move(is_vital));
}

}  // namespace stoa
