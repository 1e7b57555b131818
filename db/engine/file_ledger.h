#pragma once

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/engine/context.h"
#include "db/engine/manifest.h"
#include "db/engine/new_files.h"
#include "db/engine/region_view.h"
#include "db/engine/write/region_writer.h"

namespace stoa {

// Keeps a region's manifest and its view in step. A change is committed first
// and shown to readers afterwards, so a failed one changes nothing.
// Thread-safe.
class FileLedger {
 public:
  // The parts of a manifest that only a flush changes.
  struct Checkpoint {
    Sequence flushed = 0;
    Timestamp last_stamp = 0;
    // At most one after a flush, but a merge brings those of both regions.
    std::vector<StoreFileEntry> retry_files;
  };

  FileLedger(const EngineContext& context, const RegionIdentity& identity,
             Checkpoint checkpoint, CurrentView& view, RegionWriter& writer,
             ManifestSink& sink);

  NewFiles StartFiles() { return {context_, identity_, numbers_}; }

  // Adds the files, and lets go of the frozen MemStores that they replace.
  absl::Status CommitFlush(const StoreFiles& added, Checkpoint checkpoint)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Puts `output`, which may be null, in the place of the adjacent `inputs`.
  absl::Status CommitCompaction(const StoreFiles& inputs,
                                const std::shared_ptr<const StoreFile>& output)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Takes effect at once. The next commit gives up the files of dropped
  // families.
  void ApplySchema(const std::shared_ptr<const RegionSchema>& schema,
                   MemoryBudget& budget) ABSL_LOCKS_EXCLUDED(mu_);

  // Commits if that lets the master remove any file, and returns whether
  // anything has done so since the last call.
  absl::StatusOr<bool> ReleaseFiles() ABSL_LOCKS_EXCLUDED(mu_);

  // Says that the manifest names files which the view lacks.
  void NoteUnusedFiles() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Retired {
    StoreFileEntry entry;
    std::weak_ptr<const StoreFile> readers;
  };

  absl::Status CommitLocked(absl::FunctionRef<void(RegionView&)> change,
                            const Checkpoint& checkpoint)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // Whether a flush or compaction has ended since the last call, and left a
  // file that is not in use. The manifest may still tell the master to spare
  // it.
  bool HasStrayFilesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // Also replaces the checkpoint.
  absl::Status AdvanceLocked(absl::FunctionRef<void(RegionView&)> change,
                             Checkpoint checkpoint)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // The files that `before` has and `after` lacks.
  static std::vector<Retired> Removed(const RegionView& before,
                                      const RegionView& after);

  const EngineContext& context_;
  const RegionIdentity& identity_;
  CurrentView& view_;
  RegionWriter& writer_;
  ManifestSink& sink_;
  FileNumbers numbers_;

  Mutex mu_;  // Held across a commit. Taken before the writer's lock.
  Checkpoint checkpoint_ ABSL_GUARDED_BY(mu_);
  std::vector<Retired> retired_ ABSL_GUARDED_BY(mu_);
  bool needs_commit_ ABSL_GUARDED_BY(mu_) = false;
  bool released_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace stoa
