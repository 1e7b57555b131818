#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "db/fs/file_system.h"
#include "db/fs/hdfs/cluster.h"

namespace stoa::hdfs {

// `path` is absolute.
absl::StatusOr<std::unique_ptr<WritableFile>> CreateFile(
    std::shared_ptr<Cluster> cluster, const std::string& path, FileUse use);

}  // namespace stoa::hdfs
