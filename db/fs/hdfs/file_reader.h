#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "db/fs/file_system.h"
#include "db/fs/hdfs/cluster.h"

namespace stoa::hdfs {

// `path` is absolute. A closed file costs one call to the NameNode, and holds
// no connection.
absl::StatusOr<std::unique_ptr<ReadableFile>> OpenFile(
    std::shared_ptr<Cluster> cluster, const std::string& path);

}  // namespace stoa::hdfs
