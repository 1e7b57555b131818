#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>

#include "db/engine/cursor.h"
#include "db/engine/memstore/arena.h"
#include "db/engine/memstore/memory_budget.h"
#include "stoa/cell.h"

namespace stoa {

// Cells in memory, sorted in a skip list. One thread at a time adds; any number
// read meanwhile, without locks. Nothing is ever removed.
class MemStore {
 public:
  // `budget` may be null, and otherwise must outlive the MemStore.
  explicit MemStore(MemoryBudget* budget) : arena_(budget) {}

  // Copies the cell. Sequence numbers must rise. Returns the bytes it takes.
  int64_t Add(Cell cell, Sequence sequence);

  // Sees at least what was added before it. Must not outlive the MemStore.
  std::unique_ptr<Cursor> NewCursor() const;

  bool empty() const { return head_[0].load() == nullptr; }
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
  using Link = std::atomic<Node*>;

  static constexpr int kMaxHeight = 14;

  // The last node before some key on each level; null stands for the head.
  using Path = std::array<Node*, kMaxHeight>;

  // Returns the first node at or after `key`.
  Node* Find(CellKey key, Path& path) const;
  Link& LinkAfter(Node* node, int level) const;
  int RandomHeight();
  void Describe(Cell cell, Sequence sequence);

  Arena arena_;
  mutable std::array<Link, kMaxHeight> head_{};
  std::atomic<int> height_ = 1;
  uint64_t random_ = 0x9E3779B97F4A7C15;

  Timestamp newest_marker_ = -1;
  std::atomic<Sequence> final_from_ = std::numeric_limits<Sequence>::max();
  std::atomic<bool> has_markers_ = false;
  std::atomic<bool> has_version_markers_ = false;
  std::atomic<bool> has_tags_ = false;
};

}  // namespace stoa
