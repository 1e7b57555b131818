#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "db/fs/file_system.h"
#include "stoa/status.h"

namespace stoa::test {

// Says of the files in one folder that they have no replica on this host.
class PartlyRemoteFileSystem final : public FileSystem {
 public:
  explicit PartlyRemoteFileSystem(FileSystem& fs) : fs_(fs) {}

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    STOA_ASSIGN_OR_RETURN(std::unique_ptr<ReadableFile> file, fs_.Open(path));
    if (!remote_folder || !absl::StartsWith(path, *remote_folder + "/")) {
      return file;
    }
    return std::make_unique<RemoteFile>(std::move(file));
  }
  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    return fs_.Create(path, use);
  }
  absl::Status CreateFolder(absl::string_view path) override {
    return fs_.CreateFolder(path);
  }
  absl::Status SyncFolder(absl::string_view path) override {
    return fs_.SyncFolder(path);
  }
  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    return fs_.List(folder);
  }
  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    return fs_.Rename(from, to);
  }
  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    return fs_.Fence(from, to);
  }
  absl::Status Remove(absl::string_view path) override {
    return fs_.Remove(path);
  }

  std::optional<std::string> remote_folder;

 private:
  class RemoteFile final : public ReadableFile {
   public:
    explicit RemoteFile(std::unique_ptr<ReadableFile> file)
        : file_(std::move(file)) {}

    const std::string& name() const override { return file_->name(); }
    int64_t size() const override { return file_->size(); }
    int64_t local_bytes() const override { return 0; }
    absl::Status ReadAt(int64_t offset, absl::Span<char> out) const override {
      return file_->ReadAt(offset, out);
    }

   private:
    const std::unique_ptr<ReadableFile> file_;
  };

  FileSystem& fs_;
};

}  // namespace stoa::test
