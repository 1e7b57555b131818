#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>

#include "db/base/mutex.h"
#include "db/engine/cursor.h"
#include "db/engine/memstore/arena.h"
#include "db/engine/memstore/memory_budget.h"
#include "stoa/cell.h"

namespace stoa {

// Cells in memory, sorted in a skip list. One thread at a time adds; any number
// read meanwhile, and cursors take no lock. Nothing is ever removed.
//
// Finding a cell's place is a chain of cache misses. So new cells wait until
// there are several, or until someone wants to read, and their searches then
// take turns, which lets the misses overlap.
class MemStore {
 public:
  // `budget` may be null, and otherwise must outlive the MemStore.
  explicit MemStore(MemoryBudget* budget) : arena_(budget) {}

  // Copies the cell. Sequence numbers must rise. Returns the bytes it takes.
  int64_t Add(Cell cell, Sequence sequence) ABSL_LOCKS_EXCLUDED(mu_);

  // Sees at least what was added before it. Must not outlive the MemStore.
  std::unique_ptr<Cursor> NewCursor() const ABSL_LOCKS_EXCLUDED(mu_);

  bool empty() const { return empty_; }
  bool has_markers() const { return has_markers_; }
  bool has_version_markers() const { return has_version_markers_; }
  bool has_tags() const { return has_tags_; }

  // Whether the marker with this sequence number lies here, and no put added
  // since has a lower timestamp. A reader can then skip all that the marker
  // covers, instead of searching it for puts that came later.
  bool IsFinal(Sequence marker) const { return marker >= final_from_; }

 private:
  class ListCursor;
  struct Node;
  class Search;
  using Link = std::atomic<Node*>;

  static constexpr int kMaxHeight = 14;
  static constexpr size_t kBatchNodes = 24;

  void LinkWaiting() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // A null node stands for the head.
  Link& LinkAfter(Node* node, int level) const;
  int RandomHeight();
  void Describe(Cell cell, Sequence sequence);

  Arena arena_;
  // Linking changes nothing that a reader could tell, so a reader may do it.
  mutable std::array<Link, kMaxHeight> head_{};
  mutable std::atomic<int> height_ = 1;
  mutable Mutex mu_;
  mutable std::array<Node*, kBatchNodes> waiting_ ABSL_GUARDED_BY(mu_);
  mutable std::atomic<size_t> waiting_count_ = 0;  // Changes under the lock.
  std::atomic<bool> empty_ = true;
  uint64_t random_ = 0x9E3779B97F4A7C15;

  Timestamp newest_marker_ = -1;
  std::atomic<Sequence> final_from_ = std::numeric_limits<Sequence>::max();
  std::atomic<bool> has_markers_ = false;
  std::atomic<bool> has_version_markers_ = false;
  std::atomic<bool> has_tags_ = false;
};

}  // namespace stoa
