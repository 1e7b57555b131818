#include "fsstore/transfer/local_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "apps/data/guid.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

absl::Status LastError() {
  return {absl::ErrnoToStatusCode(errno),
          std::generic_category().message(errno)};
}

absl::StatusOr<LocalInfo> Describe(const struct stat& info) {
  if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "it is a %s, and only regular files and folders are copied or replaced",
        S_ISLNK(info.st_mode)    ? "symbolic link"
        : S_ISFIFO(info.st_mode) ? "pipe"
        : S_ISSOCK(info.st_mode) ? "socket"
                                 : "device"));
  }
  return LocalInfo{
      .type = S_ISDIR(info.st_mode) ? NodeType::kFolder : NodeType::kFile,
      .attributes = {.mode = info.st_mode & ACCESSPERMS,
                     .modified = absl::TimeFromTimespec(info.st_mtim)},
      .size = info.st_size};
}

absl::Status SetAttributesOf(int descriptor, const Attributes& attributes) {
  const std::array<timespec, 2> times = {timespec{.tv_nsec = UTIME_OMIT},
                                         absl::ToTimespec(attributes.modified)};
  if (fchmod(descriptor, attributes.mode) != 0 ||
      futimens(descriptor, times.data()) != 0) {
    return WithContext(LastError(), "cannot set its mode and time");
  }
  return absl::OkStatus();
}

absl::Status WriteAll(int descriptor, Pieces content) {
  while (true) {
    STOA_ASSIGN_OR_RETURN(absl::string_view piece, content());
    if (piece.empty()) return absl::OkStatus();
    while (!piece.empty()) {
      const ssize_t written = write(descriptor, piece.data(), piece.size());
      if (written < 0) return LastError();
      piece.remove_prefix(written);
    }
  }
}

}  // namespace

absl::Status TakenByOtherType(NodeType existing) {
  return absl::FailedPreconditionError(
      absl::StrFormat("a %s with this name exists",
                      existing == NodeType::kFile ? "file" : "folder"));
}

absl::Status TakenByOtherContent() {
  return absl::AlreadyExistsError("a file with other content exists");
}

absl::StatusOr<LocalInfo> InspectPath(const std::string& path) {
  struct stat info;
  if (stat(path.c_str(), &info) != 0) return LastError();
  return Describe(info);
}

LocalFolder::LocalFolder(int descriptor, std::string path)
    : descriptor_(descriptor), path_(std::move(path)) {}

LocalFolder::LocalFolder(LocalFolder&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      path_(std::move(other.path_)),
      listing_(std::move(other.listing_)) {}

LocalFolder::~LocalFolder() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<LocalFolder> LocalFolder::OpenAt(int parent,
                                                const std::string& name,
                                                int flags, std::string path) {
  const int opened =
      openat(parent, name.c_str(), O_DIRECTORY | O_CLOEXEC | flags);
  if (opened < 0) return LastError();
  return LocalFolder(opened, std::move(path));
}

absl::StatusOr<LocalFolder> LocalFolder::Open(const std::string& path) {
  return OpenAt(AT_FDCWD, path, O_PATH, path);
}

absl::StatusOr<LocalFolder> LocalFolder::OpenFolder(
    const std::string& name) const {
  return OpenAt(descriptor_, name, O_RDONLY | O_NOFOLLOW, PathOf(name));
}

std::string LocalFolder::PathOf(absl::string_view name) const {
  if (name.empty()) return path_;
  return std::filesystem::path(path_) / std::string(name);
}

absl::StatusOr<std::optional<std::string>> LocalFolder::NextName() {
  if (listing_ == nullptr) {
    STOA_ASSIGN_OR_RETURN(LocalFolder again, OpenFolder("."));
    listing_.reset(fdopendir(again.descriptor_));
    if (listing_ == nullptr) return LastError();
    again.descriptor_ = -1;  // The listing owns it now.
  }
  errno = 0;
  while (const dirent* entry = readdir(listing_.get())) {
    std::string name = entry->d_name;
    if (name != "." && name != "..") return name;
  }
  if (errno != 0) return LastError();
  return std::nullopt;
}

absl::StatusOr<LocalInfo> LocalFolder::Inspect(const std::string& name) const {
  struct stat info;
  if (fstatat(descriptor_, name.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) {
    return LastError();
  }
  return Describe(info);
}

absl::Status LocalFolder::ReadFile(
    const std::string& name,
    absl::FunctionRef<absl::Status(absl::string_view)> consume) const {
  // Without O_NONBLOCK, a pipe that took the file's place would hang the open.
  const int file = openat(descriptor_, name.c_str(),
                          O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return LastError();
  const absl::Cleanup closer = [file] { close(file); };
  struct stat info;
  if (fstat(file, &info) != 0) return LastError();
  STOA_RETURN_IF_ERROR(Describe(info).status());

  // The size is only a hint: a file may grow, and those of /proc claim none.
  std::string buffer(std::clamp<int64_t>(info.st_size, 4 << 10, 1 << 20), '\0');
  while (const ssize_t got = read(file, buffer.data(), buffer.size())) {
    if (got < 0) return LastError();
    STOA_RETURN_IF_ERROR(consume(absl::string_view(buffer.data(), got)));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> LocalFolder::HasContent(const std::string& name,
                                             Pieces content) const {
  absl::string_view expected;
  bool differs = false;
  const absl::Status read =
      ReadFile(name, [&](absl::string_view local) -> absl::Status {
        while (!local.empty()) {
          if (expected.empty()) {
            STOA_ASSIGN_OR_RETURN(expected, content());
          }
          const size_t size = std::min(local.size(), expected.size());
          differs =
              size == 0 || local.substr(0, size) != expected.substr(0, size);
          if (differs) return absl::CancelledError();
          local.remove_prefix(size);
          expected.remove_prefix(size);
        }
        return absl::OkStatus();
      });
  if (differs) return false;
  STOA_RETURN_IF_ERROR(read);
  if (!expected.empty()) return false;
  STOA_ASSIGN_OR_RETURN(expected, content());
  return expected.empty();
}

absl::StatusOr<std::optional<LocalInfo>> LocalFolder::Existing(
    const std::string& name, NodeType type) const {
  const absl::StatusOr<LocalInfo> existing = Inspect(name);
  if (absl::IsNotFound(existing.status())) return std::nullopt;
  STOA_RETURN_IF_ERROR(existing.status());
  if (existing->type != type) return TakenByOtherType(existing->type);
  return *existing;
}

absl::StatusOr<Effect> LocalFolder::MakeFolder(const std::string& name,
                                               bool replace) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<LocalInfo> existing,
                        Existing(name, NodeType::kFolder));
  if (!existing) {
    if (mkdirat(descriptor_, name.c_str(), S_IRWXU) != 0) return LastError();
    return Effect::kCreated;
  }
  if (!replace) return Effect::kKept;
  const uint32_t mode = existing->attributes.mode;
  if ((mode & S_IRWXU) != S_IRWXU &&
      fchmodat(descriptor_, name.c_str(), mode | S_IRWXU,
               AT_SYMLINK_NOFOLLOW) != 0) {
    return LastError();
  }
  return Effect::kReplaced;
}

absl::StatusOr<Effect> LocalFolder::WriteFile(const std::string& name,
                                              Pieces content,
                                              const Attributes& attributes,
                                              bool replace) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<LocalInfo> existing,
                        Existing(name, NodeType::kFile));
  if (existing && !replace) {
    STOA_ASSIGN_OR_RETURN(const bool same, HasContent(name, content));
    if (!same) return TakenByOtherContent();
    return Effect::kKept;
  }
  const Effect effect = existing ? Effect::kReplaced : Effect::kCreated;
  STOA_RETURN_IF_ERROR(Publish(name, content, attributes, effect));
  return effect;
}

absl::Status LocalFolder::Publish(const std::string& name, Pieces content,
                                  const Attributes& attributes,
                                  Effect effect) const {
  const bool replaces = effect == Effect::kReplaced;
  const std::string draft = ".fsstore-" + apps::data::Guid::Random().ToString();
  const int file = openat(descriptor_, draft.c_str(),
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return LastError();
  absl::Cleanup discard = [&] { unlinkat(descriptor_, draft.c_str(), 0); };

  absl::Status status = WriteAll(file, content);
  status.Update(SetAttributesOf(file, attributes));
  // A power cut must not cost the old content and the new one both.
  if (replaces && fsync(file) != 0) status.Update(LastError());
  if (close(file) != 0) status.Update(LastError());
  STOA_RETURN_IF_ERROR(status);
  const auto rename = [&](unsigned flags) {
    return renameat2(descriptor_, draft.c_str(), descriptor_, name.c_str(),
                     flags) == 0;
  };
  // The flag protects a file that appeared meanwhile. NFS does not know it.
  if (!rename(replaces ? 0 : RENAME_NOREPLACE) &&
      (errno != EINVAL || !rename(0))) {
    return LastError();
  }
  std::move(discard).Cancel();
  return absl::OkStatus();
}

absl::Status LocalFolder::SetAttributes(const Attributes& attributes) const {
  return SetAttributesOf(descriptor_, attributes);
}

}  // namespace stoa::fsstore
