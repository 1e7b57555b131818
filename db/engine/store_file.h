#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "db/engine/clipped_cursor.h"
#include "db/engine/context.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/engine/manifest.h"

namespace stoa {

// An open store file. It stays on disk for as long as anything refers to this.
struct StoreFile {
  StoreFileEntry entry;
  // Knows nothing of clipping: read cells through NewCursor.
  std::unique_ptr<HFileReader> reader;
  // About how much of the file's data lies before `entry.rows`, and within.
  double share_before = 0;
  double share = 1;

  static absl::StatusOr<std::shared_ptr<const StoreFile>> Open(
      const EngineContext& context, StoreFileEntry entry);

  // This and `context` must outlive the cursor.
  std::unique_ptr<Cursor> NewCursor(ReadContext& context) const {
    if (entry.clipped) [[unlikely]] {
      return ClipCursor(reader->NewCursor(context), entry.rows);
    }
    return reader->NewCursor(context);
  }

  // Of the rows that count; estimates if the file is clipped.
  int64_t bytes() const { return ShareOf(entry.bytes); }
  int64_t local_bytes() const { return ShareOf(reader->local_bytes()); }

 private:
  int64_t ShareOf(int64_t bytes) const {
    return static_cast<int64_t>(share * static_cast<double>(bytes));
  }
};

using StoreFiles = std::vector<std::shared_ptr<const StoreFile>>;

}  // namespace stoa
