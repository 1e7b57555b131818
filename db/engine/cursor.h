#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "stoa/cell.h"
#include "stoa/query.h"

namespace stoa {

// Orders the cells of a region by when they were written. Each has its own,
// until a major compaction sets it to 0.
using Sequence = uint64_t;

// Ends an operation that was told not to wait and would have had to. The caller
// runs it again on a thread that may. It never reaches a client.
inline absl::Status WouldBlock() { return {absl::StatusCode::kCancelled, ""}; }
inline bool IsWouldBlock(const absl::Status& status) {
  return status.code() == absl::StatusCode::kCancelled &&
         status.message().empty();
}

// Shared by the cursors of one read, and outlives them. The owner may change it
// between calls.
struct ReadContext {
  // If false, whatever is not in memory fails with WouldBlock.
  bool may_block = true;
  // False for compactions, which read each block once.
  bool fill_cache = true;
  ScanMetrics metrics;
};

// Walks cells in CompareKeys order, and among equal keys the highest sequence
// number first. For one thread. It starts nowhere: seek first.
class Cursor {
 public:
  virtual ~Cursor() = default;

  // To the first cell at or after `key`, from anywhere. A short way forward is
  // cheap.
  virtual void Seek(CellKey key) = 0;
  // To the last cell before `key`. Only a seek may follow, not Next.
  virtual void SeekBefore(CellKey key) = 0;
  // Requires valid().
  virtual void Next() = 0;

  // False past either end, and for good after an error.
  bool valid() const { return valid_; }
  const absl::Status& status() const { return status_; }
  // Its bytes last until the cursor moves, so never seek to a key inside them.
  Cell cell() const { return cell_; }
  Sequence sequence() const { return sequence_; }

 protected:
  bool valid_ = false;
  Cell cell_;
  Sequence sequence_ = 0;
  absl::Status status_;
};

}  // namespace stoa
