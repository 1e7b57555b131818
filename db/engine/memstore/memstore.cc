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
  uint32_t cell_bytes;
  int32_t height;

  Link& link(int level) { return reinterpret_cast<Link*>(this)[-1 - level]; }
  char* cell_data() { return reinterpret_cast<char*>(this + 1); }
  Cell cell() { return Cell({cell_data(), cell_bytes}); }
};

// The way down to the place before a key, a comparison at a time.
class MemStore::Search {
 public:
  void Start(const MemStore& list, CellKey key) {
    list_ = &list;
    key_ = key;
    before_ = after_ = nullptr;
    levels_ = list.height_.load(std::memory_order_relaxed);
    level_ = levels_ - 1;
    Aim();
  }

  bool done() const { return level_ < 0; }

  void Step() {
    if (IsBeforeKey(next_)) {
      before_ = next_;
    } else {
      after_ = next_;
      path_[level_--] = before_;
    }
    Aim();
  }

  void Finish() {
    while (!done()) {
      // If `next_` is too far, the search goes on here: overlap the two misses.
      if (level_ > 0) Prefetch(Follower(before_, level_ - 1));
      Step();
    }
  }

  // Once done: the nodes on either side of the place; null at the ends.
  Node* before() const { return before_; }
  Node* after() const { return after_; }

  // Once done: links in the node that has the key. Others may have been linked
  // since. Going before any equal key puts the highest sequence number first.
  void Insert(Node* node) const {
    for (int level = 0; level < node->height; ++level) {
      Node* before = level < levels_ ? path_[level] : nullptr;
      Node* next = Follower(before, level);
      for (; next != nullptr && IsBeforeKey(next);
           next = Follower(before, level)) {
        before = next;
      }
      new (&node->link(level)) Link(next);
      list_->LinkAfter(before, level).store(node, std::memory_order_release);
    }
  }

 private:
  static void Prefetch(Node* node) {
    if (node == nullptr) return;
    __builtin_prefetch(&node->link(0));
    __builtin_prefetch(node->cell_data() + kLikelyKeyBytes);
  }

  Node* Follower(Node* node, int level) const {
    return list_->LinkAfter(node, level).load(std::memory_order_acquire);
  }
  bool IsBeforeKey(Node* node) const {
    return CompareKeys(node->cell().key(), key_) < 0;
  }

  // Goes down until there is a node to compare, and asks for its memory.
  void Aim() {
    for (; level_ >= 0; path_[level_--] = before_) {
      next_ = Follower(before_, level_);
      if (next_ != nullptr && next_ != after_) return Prefetch(next_);
      after_ = next_;
    }
  }

  static constexpr size_t kLikelyKeyBytes = 24;

  // Start sets these; a batch would otherwise clear many that it does not use.
  const MemStore* list_;
  CellKey key_;
  int levels_;
  int level_;
  Node* before_;
  Node* after_;  // Known not to be before the key.
  Node* next_;
  std::array<Node*, kMaxHeight> path_;  // `before_`, as each level was left.
};

class MemStore::ListCursor final : public Cursor {
 public:
  explicit ListCursor(const MemStore& list) : list_(list) {}

  void Seek(CellKey key) override { MoveTo(Find(key).after()); }
  void SeekBefore(CellKey key) override { MoveTo(Find(key).before()); }
  void Next() override {
    MoveTo(node_->link(0).load(std::memory_order_acquire));
    // Neighbours in key order lie far apart in memory.
    if (valid_)
      __builtin_prefetch(node_->link(0).load(std::memory_order_relaxed));
  }

 private:
  Search Find(CellKey key) const {
    Search search;
    search.Start(list_, key);
    search.Finish();
    return search;
  }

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

  const int height = RandomHeight();
  const size_t link_bytes = height * sizeof(Link);
  const size_t bytes = link_bytes + sizeof(Node) + cell.bytes().size();
  Node* const node = new (arena_.Allocate(bytes) + link_bytes)
      Node{sequence, static_cast<uint32_t>(cell.bytes().size()), height};
  std::memcpy(node->cell_data(), cell.bytes().data(), cell.bytes().size());

  const MutexLock lock(mu_);
  const size_t count = waiting_count_.load(std::memory_order_relaxed);
  waiting_[count] = node;
  waiting_count_.store(count + 1, std::memory_order_release);
  if (count + 1 == kBatchNodes) LinkWaiting();
  return static_cast<int64_t>(bytes);
}

std::unique_ptr<Cursor> MemStore::NewCursor() const {
  if (waiting_count_.load(std::memory_order_acquire) > 0) {
    const MutexLock lock(mu_);
    LinkWaiting();
  }
  return std::make_unique<ListCursor>(*this);
}

void MemStore::LinkWaiting() const {
  const size_t count = waiting_count_.load(std::memory_order_relaxed);
  std::array<Search, kBatchNodes> searches;
  std::array<Search*, kBatchNodes> running;
  for (size_t i = 0; i < count; ++i) {
    searches[i].Start(*this, waiting_[i]->cell().key());
    running[i] = &searches[i];
  }
  size_t left = count;
  while (left > 1) {
    for (size_t i = left; i-- > 0;) {
      if (running[i]->done()) {
        running[i] = running[--left];
      } else {
        running[i]->Step();
      }
    }
  }
  if (left == 1) running[0]->Finish();

  for (size_t i = 0; i < count; ++i) {
    searches[i].Insert(waiting_[i]);
    if (waiting_[i]->height > height_) height_ = waiting_[i]->height;
  }
  waiting_count_.store(0, std::memory_order_release);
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
  if (empty_) empty_ = false;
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
