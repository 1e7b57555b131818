#include "db/fs/file_system.h"

#include "absl/random/random.h"
#include "absl/strings/str_format.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<std::string> ReadFile(FileSystem& fs, absl::string_view path) {
  STOA_ASSIGN_OR_RETURN(const auto file, fs.Open(path));
  std::string contents(file->size(), '\0');
  STOA_RETURN_IF_ERROR(file->ReadAt(0, absl::MakeSpan(contents)));
  return contents;
}

absl::StatusOr<std::vector<std::string>> ListIfThere(FileSystem& fs,
                                                     absl::string_view folder) {
  absl::StatusOr<std::vector<std::string>> names = fs.List(folder);
  if (absl::IsNotFound(names.status())) return std::vector<std::string>();
  return names;
}

absl::Status RenameDurablyIfThere(FileSystem& fs, absl::string_view from,
                                  absl::string_view to) {
  absl::Status renamed = fs.Rename(from, to);
  // The folder of `to` may be what is missing.
  if (!renamed.ok() && !(absl::IsNotFound(renamed) &&
                         absl::IsNotFound(fs.List(from).status()))) {
    return renamed;
  }
  // Whoever renamed it earlier may not have synced.
  absl::Status synced = fs.SyncFolder(FolderOf(to));
  if (synced.ok() && FolderOf(from) != FolderOf(to)) {
    synced = fs.SyncFolder(FolderOf(from));
  }
  return absl::IsNotFound(synced) ? absl::OkStatus() : synced;
}

absl::Status PublishFile(FileSystem& fs, absl::string_view path,
                         absl::string_view contents) {
  // Rivals for one name, and what a crash left behind, must not collide.
  const std::string draft = absl::StrFormat(
      "%s.%016x.tmp", path, absl::Uniform<uint64_t>(absl::BitGen()));
  STOA_ASSIGN_OR_RETURN(auto file, fs.Create(draft, FileUse::kBulk));
  absl::Status status = file->Append(contents);
  if (status.ok()) status = file->Sync();
  file.reset();
  if (status.ok()) status = fs.Rename(draft, path);
  if (!status.ok()) {
    fs.Remove(draft).IgnoreError();
    return status;
  }
  return fs.SyncFolder(FolderOf(path));
}

}  // namespace stoa
