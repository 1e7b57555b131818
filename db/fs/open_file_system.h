#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

namespace stoa {

struct FileSystemOptions {
  // Where Hadoop's core-site.xml and hdfs-site.xml lie, if they are to be used.
  std::string hadoop_conf_folder;
};

// The files below `root`, which need not exist yet: CreateFolder("") makes it.
// It is a local folder's path, file:///PATH, hdfs://HOST:PORT/PATH,
// hdfs://HOST:PORT,HOST:PORT/PATH or hdfs://NAMESERVICE/PATH.
absl::StatusOr<std::shared_ptr<FileSystem>> OpenFileSystem(
    absl::string_view root, const FileSystemOptions& options = {});

}  // namespace stoa
