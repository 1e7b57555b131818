#include "db/fs/open_file_system.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/fs/hdfs/hdfs_file_system.h"
#include "db/fs/posix_file_system.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<std::shared_ptr<FileSystem>> OpenByScheme(
    absl::string_view root, const FileSystemOptions& options) {
  if (absl::StartsWithIgnoreCase(root, "hdfs://")) {
    STOA_ASSIGN_OR_RETURN(hdfs::Config config,
                          hdfs::LoadConfig(root, options.hadoop_conf_folder));
    return hdfs::Connect(std::move(config));
  }
  if (absl::StartsWithIgnoreCase(root, "file:///")) {
    return NewPosixFileSystem(std::string(root.substr(root.find("//") + 2)));
  }
  if (root.empty() || absl::StrContains(root, ":/")) {
    return absl::InvalidArgumentError(
        "give a folder, file:///PATH or hdfs://HOST:PORT/PATH");
  }
  return NewPosixFileSystem(std::string(root));
}

}  // namespace

absl::StatusOr<std::shared_ptr<FileSystem>> OpenFileSystem(
    absl::string_view root, const FileSystemOptions& options) {
  auto fs = OpenByScheme(root, options);
  STOA_RETURN_IF_ERROR(
      WithContext(fs.status(), absl::StrCat("cannot use '", root, "'")));
  return fs;
}

}  // namespace stoa
