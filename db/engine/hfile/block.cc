#include "db/engine/hfile/block.h"

#include <algorithm>
#include <optional>

#include "db/base/prefetch.h"
#include "db/model/cell_order.h"

namespace stoa::hfile {
namespace {

// Holds a small cell and the next, which a reader needs to see that a row has
// ended.
constexpr size_t kTwoCellsBytes = 320;
constexpr size_t kMostGroupBytes = 2560;

// Finding a cell waits for memory, and so does reading it. But cells tend to be
// of one size, so its place can be guessed, and the two waits overlap.
const char* GuessPlace(const Block& block, size_t position) {
  return block.bytes.data() + block.bytes.size() * position / block.size();
}

// Whether no cell of the key's row is before it.
bool StartsRow(CellKey key) {
  return key.bytes().size() == CellKey::kFixedBytes + key.row().size() &&
         key.timestamp() == kLatest && key.type() == CellType::kMaximum;
}

std::optional<size_t> FindRow(const Block& block, absl::string_view row) {
  return block.rows.Find(row, [&](size_t i) {
    Prefetch(GuessPlace(block, i), kTwoCellsBytes);
    Prefetch(block.Entry(i).data(), kTwoCellsBytes);
    return CompareBytes(block.CellKeyAt(i).row(), row) == 0;
  });
}

RowHeads::Range Narrow(const Block& block, absl::string_view row) {
  if (!block.heads.built()) return {0, block.size()};
  const RowHeads::Range group = block.heads.FindGroup(row);
  const size_t entries = group.end - group.begin;
  Prefetch(block.offsets.data() + group.begin,
           (entries + 1) * sizeof(uint32_t));
  if (block.IsData()) {
    Prefetch(
        GuessPlace(block, group.begin),
        std::min(block.bytes.size() * entries / block.size(), kMostGroupBytes));
  }
  return block.heads.FindInGroup(row, group);
}

// How many leading entries pass `is_before`. Those of smaller rows than `row`
// must, and those of larger rows must not.
template <typename IsBefore>
size_t CountBefore(const Block& block, absl::string_view row,
                   IsBefore is_before) {
  auto [begin, end] = Narrow(block, row);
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
         offsets.capacity() * sizeof(uint32_t) + rows.AllocatedBytes() +
         heads.AllocatedBytes();
}

void Block::IndexCells() {
  const auto row_at = [this](size_t i) { return CellKeyAt(i).row(); };
  rows.Build(size(), row_at);
  heads.Build(size(), row_at);
}

size_t Block::CountCellsBefore(CellKey key) const {
  if (StartsRow(key)) {
    if (const std::optional<size_t> start = FindRow(*this, key.row())) {
      return *start;
    }
  }
  return CountBefore(*this, key.row(), [&](size_t i) {
    Prefetch(Entry(i).data(), kTwoCellsBytes);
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
