#pragma once

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "db/engine/file_name.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/fs/file_system.h"
#include "stoa/status.h"

namespace stoa {

// Opens a file that something refers to, so that its absence is DATA_LOSS.
inline absl::StatusOr<std::unique_ptr<HFileReader>> OpenNamedFile(
    FileSystem& fs, BlockCache& cache, const FileName& name) {
  absl::StatusOr<std::unique_ptr<ReadableFile>> file = fs.Open(name.Path());
  if (absl::IsNotFound(file.status())) {
    return absl::DataLossError(file.status().message());
  }
  STOA_RETURN_IF_ERROR(file.status());
  return HFileReader::Open(*std::move(file), cache);
}

}  // namespace stoa
