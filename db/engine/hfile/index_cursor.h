#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/cursor.h"
#include "db/engine/hfile/block.h"
#include "db/engine/hfile/block_source.h"

namespace stoa::hfile {

// The part of a file's data index that stays in memory.
struct RootIndex {
  Block block;
  size_t levels = 0;  // With the root; 0 if the file has no cells.
};

enum class Direction : uint8_t { kForward, kBackward };

// Stands on the index entry of one data block. Of no use after an error.
class IndexCursor {
 public:
  IndexCursor(const BlockSource& source, const RootIndex& root,
              const ReadContext& context)
      : source_(source), context_(context), path_(root.levels) {
    if (!path_.empty()) path_.front().block = &root.block;
  }

  bool empty() const { return path_.empty(); }

  // To the data block with which Block::FindChild ends. Requires !empty().
  absl::Status Seek(CellKey key);
  // False, without moving, if there is no block in that direction.
  absl::StatusOr<bool> Step(Direction direction);

  BlockLocation location() const { return path_.back().Child(); }
  // This block and as many of the next as fit in `limit_bytes` with it.
  BlockLocation LocationWithFollowing(size_t limit_bytes) const;

 private:
  struct Level {
    BlockLocation Child() const { return block->ChildAt(position); }

    const Block* block = nullptr;
    size_t position = 0;
    SharedBlock pin;  // Keeps `block`, unless that is the root.
  };

  // Makes the block at `depth` the one that its parent points to.
  absl::Status Enter(size_t depth);

  const BlockSource& source_;
  const ReadContext& context_;
  absl::InlinedVector<Level, 3> path_;  // The root first.
};

}  // namespace stoa::hfile
