#include "db/engine/hfile/index_cursor.h"

#include "stoa/status.h"

namespace stoa::hfile {

absl::Status IndexCursor::Seek(CellKey key) {
  for (size_t depth = 0; depth < path_.size(); ++depth) {
    if (depth > 0) STOA_RETURN_IF_ERROR(Enter(depth));
    path_[depth].position = path_[depth].block->FindChild(key);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> IndexCursor::Step(Direction direction) {
  const bool forward = direction == Direction::kForward;
  const uint64_t from = location().offset;
  const auto at_edge = [forward](const Level& level) {
    return level.position == (forward ? level.block->size() - 1 : 0);
  };
  size_t depth = path_.size();
  while (depth > 0 && at_edge(path_[depth - 1])) --depth;
  if (depth == 0) return false;
  path_[depth - 1].position += forward ? 1 : -1;
  for (; depth < path_.size(); ++depth) {
    STOA_RETURN_IF_ERROR(Enter(depth));
    path_[depth].position = forward ? 0 : path_[depth].block->size() - 1;
  }
  // Whatever the index says, a scan ends.
  if (forward && location().offset <= from) {
    return source_.Damage("block", path_.back().block->file_offset,
                          "lists blocks out of order");
  }
  return true;
}

BlockLocation IndexCursor::LocationWithFollowing(size_t limit_bytes) const {
  const Level& leaf = path_.back();
  BlockLocation range = leaf.Child();
  for (size_t i = leaf.position + 1; i < leaf.block->size(); ++i) {
    const uint64_t end = leaf.block->ChildAt(i).end();
    if (end <= range.end() || end > source_.file_size() ||
        end - range.offset > limit_bytes) {
      break;
    }
    range.size = end - range.offset;
  }
  return range;
}

absl::Status IndexCursor::Enter(size_t depth) {
  Level& level = path_[depth];
  const BlockLocation location = path_[depth - 1].Child();
  if (level.block != nullptr && level.block->file_offset == location.offset) {
    return absl::OkStatus();
  }
  const BlockType type = depth + 1 == path_.size()
                             ? BlockType::kLeafIndex
                             : BlockType::kIntermediateIndex;
  STOA_ASSIGN_OR_RETURN(level.pin, source_.Get(type, location, context_));
  level.block = level.pin.get();
  return absl::OkStatus();
}

}  // namespace stoa::hfile
