#include "db/engine/hfile/block.h"

#include "db/model/cell_order.h"

namespace stoa::hfile {
namespace {

constexpr size_t kLinesAhead = 5;

// How many leading entries pass `is_before`. Those of smaller rows than `row`
// must, and those of larger rows must not.
template <typename IsBefore>
size_t CountBefore(const Block& block, absl::string_view row,
                   IsBefore is_before) {
  auto [begin, end] = block.heads.built()
                          ? block.heads.Find(row, block.offsets.data())
                          : RowHeads::Range{0, block.size()};
  // Most searches are for the start of a row.
  if (begin == end || !is_before(begin)) return begin;
  for (++begin; begin < end;) {
    const size_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace

size_t Block::AllocatedBytes() const {
  return sizeof(Block) + storage.capacity() +
         offsets.capacity() * sizeof(uint32_t) + heads.AllocatedBytes();
}

void Block::BuildCellHeads() {
  heads.Build(size(), [this](size_t i) { return CellKeyAt(i).row(); });
}

size_t Block::CountCellsBefore(CellKey key) const {
  return CountBefore(*this, key.row(), [&](size_t i) {
    // The rest of a small cell arrives while its key is compared, and so does
    // the next, which a reader needs to see that the row has ended.
    const char* const start = bytes.data() + offsets[i];
    for (size_t line = 1; line <= kLinesAhead; ++line) {
      __builtin_prefetch(start + line * kCacheLineBytes);
    }
    return CompareKeys(CellKeyAt(i), key) < 0;
  });
}

void Block::BuildChildHeads() {
  heads.Build(size(), [this](size_t i) { return ChildKeyAt(i).row(); });
}

size_t Block::FindChild(CellKey key) const {
  // A child's key may equal the last cell of the child before it, unless it has
  // the type that no cell has.
  const int limit = key.type() == CellType::kMaximum ? 1 : 0;
  const size_t before = CountBefore(*this, key.row(), [&](size_t i) {
    return CompareKeys(ChildKeyAt(i), key) < limit;
  });
  return before == 0 ? 0 : before - 1;
}

}  // namespace stoa::hfile
