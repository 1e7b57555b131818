#pragma once

#include <map>
#include <memory>

#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/engine/cursor.h"
#include "db/engine/file_name.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/fs/file_system.h"

namespace stoa {

// Follows MOB references, keeping a bounded number of files open. Thread-safe.
class MobReader {
 public:
  // A cell in a MOB file, valid as long as this.
  class Found {
   public:
    Cell cell() const { return cursor_->cell(); }

   private:
    friend class MobReader;
    // Large values would push everything else out of the cache.
    ReadContext context_{.fill_cache = false};
    std::shared_ptr<const HFileReader> file_;
    std::unique_ptr<Cursor> cursor_;
  };

  MobReader(FileSystem& fs, BlockCache& cache) : fs_(fs), cache_(cache) {}

  // Reads the cell that `reference` stands for. Blocks.
  absl::StatusOr<std::unique_ptr<Found>> Follow(Cell reference)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Closes the files not used since the last call. An open file keeps its disk
  // space after it is removed.
  void CloseIdleFiles() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  using OpenFiles = std::map<FileName, std::shared_ptr<const HFileReader>>;

  absl::StatusOr<std::shared_ptr<const HFileReader>> Open(const FileName& name)
      ABSL_LOCKS_EXCLUDED(mu_);

  FileSystem& fs_;
  BlockCache& cache_;
  Mutex mu_;
  OpenFiles used_ ABSL_GUARDED_BY(mu_);
  OpenFiles idle_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
