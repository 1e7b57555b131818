#pragma once

#include <cstdint>
#include <memory>
#include <set>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "db/engine/compaction/policy.h"
#include "db/engine/context.h"
#include "db/engine/new_files.h"
#include "db/engine/region_view.h"

namespace stoa {

// The step that a flush and a compaction share: some of a store's cells become
// one file, without those that nobody can see any more.
struct Rewrite {
  std::shared_ptr<const RegionSchema> schema;
  size_t family = 0;

  // The input: one or the other.
  std::shared_ptr<const MemStore> memstore;
  StoreFiles files;
  // The store has no files but these.
  bool takes_all_files = false;
  // A part of the store that is newer than the input has version markers.
  bool later_version_deletes = false;
  std::set<FileName> mob_files_to_empty;

  static Rewrite OfFrozen(const RegionView& view, size_t family);
  static Rewrite OfFiles(const RegionView& view, size_t family, FileSpan span);

  int64_t FileBytes() const;

  // Told of each stretch of work, in bytes. It may sleep; an error ends the
  // work.
  using Pace = absl::AnyInvocable<absl::Status(int64_t bytes)>;

  // Returns null if no cell is left.
  absl::StatusOr<std::shared_ptr<const StoreFile>> Run(
      const EngineContext& context, int64_t now_ms, NewFiles& output,
      Pace pace) const;
};

}  // namespace stoa
