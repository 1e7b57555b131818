#include "tests/local_cluster/mortal_file_system.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::test {
namespace {

absl::Status OkIf(bool alive) {
  return alive ? absl::OkStatus()
               : absl::UnavailableError("the process was killed");
}

absl::Status Step(const Life& life, absl::string_view verb,
                  absl::string_view path) {
  return OkIf(life.MayTake(absl::StrCat(verb, " ", path)));
}

class Reader final : public ReadableFile {
 public:
  Reader(std::unique_ptr<ReadableFile> file, const Life& life)
      : file_(std::move(file)), life_(life) {}

  const std::string& name() const override { return file_->name(); }
  int64_t size() const override { return file_->size(); }
  absl::Status ReadAt(int64_t offset, absl::Span<char> out) const override {
    STOA_RETURN_IF_ERROR(OkIf(life_.MayLook()));
    return file_->ReadAt(offset, out);
  }

 private:
  const std::unique_ptr<ReadableFile> file_;
  const Life& life_;
};

class Writer final : public WritableFile {
 public:
  Writer(std::unique_ptr<WritableFile> file, const Life& life)
      : file_(std::move(file)), life_(life) {}

  const std::string& name() const override { return file_->name(); }
  absl::Status Append(absl::string_view bytes) override {
    STOA_RETURN_IF_ERROR(Step(life_, "append to", name()));
    return file_->Append(bytes);
  }
  absl::Status Sync() override {
    STOA_RETURN_IF_ERROR(Step(life_, "sync", name()));
    return file_->Sync();
  }

 private:
  const std::unique_ptr<WritableFile> file_;
  const Life& life_;
};

class Mortal final : public FileSystem {
 public:
  Mortal(std::shared_ptr<FileSystem> disk, const Life& life)
      : disk_(std::move(disk)), life_(life) {}

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    STOA_RETURN_IF_ERROR(OkIf(life_.MayLook()));
    STOA_ASSIGN_OR_RETURN(auto file, disk_->Open(path));
    return std::make_unique<Reader>(std::move(file), life_);
  }
  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    STOA_RETURN_IF_ERROR(OkIf(life_.MayLook()));
    return disk_->List(folder);
  }
  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    STOA_RETURN_IF_ERROR(Step(life_, "create", path));
    STOA_ASSIGN_OR_RETURN(auto file, disk_->Create(path, use));
    return std::make_unique<Writer>(std::move(file), life_);
  }
  absl::Status CreateFolder(absl::string_view path) override {
    STOA_RETURN_IF_ERROR(Step(life_, "create", path));
    return disk_->CreateFolder(path);
  }
  absl::Status SyncFolder(absl::string_view path) override {
    STOA_RETURN_IF_ERROR(Step(life_, "sync", path));
    return disk_->SyncFolder(path);
  }
  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    STOA_RETURN_IF_ERROR(Step(life_, "rename", from));
    return disk_->Rename(from, to);
  }
  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    return RenameDurablyIfThere(*this, from, to);
  }
  absl::Status Remove(absl::string_view path) override {
    STOA_RETURN_IF_ERROR(Step(life_, "remove", path));
    return disk_->Remove(path);
  }

 private:
  const std::shared_ptr<FileSystem> disk_;
  const Life& life_;
};

}  // namespace

std::unique_ptr<FileSystem> MortalFileSystem(std::shared_ptr<FileSystem> disk,
                                             const Life& life) {
  return std::make_unique<Mortal>(std::move(disk), life);
}

}  // namespace stoa::test
