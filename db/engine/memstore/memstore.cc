#include "db/engine/memstore/memstore.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "db/model/cell_order.h"

namespace stoa {

// In memory: the links, highest first, then this, then the cell. A search step
// thus finds a link and the key beside each other.
struct MemStore::Node {
  Sequence sequence;
  uint64_t cell_bytes;

  Link& link(int level) { return reinterpret_cast<Link*>(this)[-1 - level]; }
  char* cell_data() { return reinterpret_cast<char*>(this + 1); }
  Cell cell() { return Cell({cell_data(), cell_bytes}); }
};

class MemStore::ListCursor final : public Cursor {
 public:
  explicit ListCursor(const MemStore& list) : list_(list) {}

  void Seek(CellKey key) override {
    Path path;
    MoveTo(list_.Find(key, path));
  }
  void SeekBefore(CellKey key) override {
    Path path;
    list_.Find(key, path);
    MoveTo(path[0]);
  }
  void Next() override {
    MoveTo(node_->link(0).load(std::memory_order_acquire));
    // Neighbours in key order lie far apart in memory.
    if (valid_)
      __builtin_prefetch(node_->link(0).load(std::memory_order_relaxed));
  }

 private:
  void MoveTo(Node* node) {
    node_ = node;
    valid_ = node != nullptr;
    if (!valid_) return;
    cell_ = node->cell();
    sequence_ = node->sequence;
  }

  const MemStore& list_;
  Node* node_ = nullptr;
};

int64_t MemStore::Add(Cell cell, Sequence sequence) {
  Describe(cell, sequence);

  // Going before any equal key puts the highest sequence number first.
  Path path{};
  Find(cell.key(), path);

  const int height = RandomHeight();
  const size_t link_bytes = height * sizeof(Link);
  const size_t bytes = link_bytes + sizeof(Node) + cell.bytes().size();
  Node* const node = new (arena_.Allocate(bytes) + link_bytes)
      Node{sequence, cell.bytes().size()};
  std::memcpy(node->cell_data(), cell.bytes().data(), cell.bytes().size());

  for (int level = 0; level < height; ++level) {
    Link& before = LinkAfter(path[level], level);
    new (&node->link(level)) Link(before.load(std::memory_order_relaxed));
    before.store(node, std::memory_order_release);
  }
  if (height > height_.load(std::memory_order_relaxed)) height_ = height;
  return static_cast<int64_t>(bytes);
}

std::unique_ptr<Cursor> MemStore::NewCursor() const {
  return std::make_unique<ListCursor>(*this);
}

MemStore::Node* MemStore::Find(CellKey key, Path& path) const {
  Node* before = nullptr;
  Node* after = nullptr;  // Known not to be before the key.
  for (int level = height_.load(std::memory_order_relaxed) - 1; level >= 0;
       --level) {
    while (true) {
      Node* const next =
          LinkAfter(before, level).load(std::memory_order_acquire);
      if (next == nullptr || next == after) {
        after = next;
        break;
      }
      // If `next` is too far, the search goes on here: overlap the two misses.
      if (level > 0) {
        __builtin_prefetch(
            LinkAfter(before, level - 1).load(std::memory_order_relaxed));
      }
      if (CompareKeys(next->cell().key(), key) >= 0) {
        after = next;
        break;
      }
      before = next;
    }
    path[level] = before;
  }
  return after;
}

MemStore::Link& MemStore::LinkAfter(Node* node, int level) const {
  return node == nullptr ? head_[level] : node->link(level);
}

int MemStore::RandomHeight() {
  random_ ^= random_ << 13;
  random_ ^= random_ >> 7;
  random_ ^= random_ << 17;
  // Each level holds a quarter of the nodes of the one below.
  return std::min(1 + std::countr_zero(random_) / 2, kMaxHeight);
}

void MemStore::Describe(Cell cell, Sequence sequence) {
  if (!has_tags_ && !cell.tags().empty()) has_tags_ = true;
  if (cell.type() == CellType::kPut) {
    if (cell.timestamp() < newest_marker_) final_from_ = sequence;
    return;
  }
  newest_marker_ = std::max(newest_marker_, cell.timestamp());
  if (!has_markers_.exchange(true)) final_from_ = sequence;
  if (cell.type() == CellType::kDeleteVersion) has_version_markers_ = true;
}

}  // namespace stoa
