#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/records.h"
#include "db/fs/file_system.h"

// The one record that cannot be a row of meta: that of the meta region. Each
// version is a file named after it, and the highest counts.
namespace stoa {

// Whether a file is meta's own: a root, one of its logs or one of its store
// files.
bool IsMetaFile(absl::string_view path);

// What it returns is durable. A new database has an empty record.
absl::StatusOr<RegionRecord> ReadMetaRoot(FileSystem& fs);

// ABORTED if that version or a higher one exists.
absl::Status PublishMetaRoot(FileSystem& fs, const RegionRecord& record);

}  // namespace stoa
