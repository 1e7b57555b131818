#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "db/fs/file_system.h"
#include "db/fs/hdfs/config.h"

namespace stoa::hdfs {

// Fails unless an active NameNode answers and Stoa can work with its cluster.
// Whatever the file system creates is private to its user.
absl::StatusOr<std::shared_ptr<FileSystem>> Connect(Config config);

}  // namespace stoa::hdfs
