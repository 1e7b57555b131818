#include "db/node/folder_format.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/fs/folder_lock.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kFormatName = "FORMAT";
constexpr absl::string_view kIdName = "ID";
constexpr absl::string_view kFormat = "stoa 1\n";

// Whether a folder that has this in it still counts as empty.
bool IsLeftover(const std::string& name) {
  return name == FolderLock::kFileName || name == kSocketName ||
         name == "lost+found" ||
         (absl::StartsWith(name, kFormatName) && absl::EndsWith(name, ".tmp"));
}

}  // namespace

absl::Status CheckFolderFormat(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                        ListIfThere(fs, ""));
  if (std::ranges::count(names, kFormatName) == 0) {
    const auto other = std::ranges::find_if_not(names, IsLeftover);
    if (other == names.end())
      return absl::NotFoundError("there is no database there");
    return absl::FailedPreconditionError(
        absl::StrCat("it is not a Stoa database, and not empty: it has ",
                     Printable(*other), " in it"));
  }
  STOA_ASSIGN_OR_RETURN(const std::string format, ReadFile(fs, kFormatName));
  if (format == kFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "its format is '",
      Printable(format.substr(0, std::min<size_t>(format.find('\n'), 40))),
      "', which this release cannot read; use the release that wrote it"));
}

absl::Status PrepareFolder(FileSystem& fs, bool create) {
  absl::Status format = CheckFolderFormat(fs);
  if (absl::IsNotFound(format) && create) {
    format = PublishFile(fs, kFormatName, kFormat);
    if (absl::IsAlreadyExists(format)) format = CheckFolderFormat(fs);
  }
  STOA_RETURN_IF_ERROR(format);
  // The run that formatted it may have been killed before it synced.
  return fs.SyncFolder("");
}

absl::StatusOr<std::string> ReadOrPublish(FileSystem& fs,
                                          absl::string_view path,
                                          absl::string_view contents) {
  absl::StatusOr<std::string> found = ReadFile(fs, path);
  if (!absl::IsNotFound(found.status())) return found;
  const absl::Status published = PublishFile(fs, path, contents);
  if (!absl::IsAlreadyExists(published)) STOA_RETURN_IF_ERROR(published);
  return ReadFile(fs, path);
}

absl::StatusOr<std::string> DatabaseId(FileSystem& fs) {
  return ReadOrPublish(
      fs, kIdName,
      absl::StrFormat("%08x-", absl::Uniform<uint32_t>(absl::BitGen())));
}

}  // namespace stoa
