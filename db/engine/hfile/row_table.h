#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"

namespace stoa::hfile {

// A hash table from each row of a block to the position of its first cell. It
// takes three bytes a row, so that the tables of many blocks stay in the
// processor's cache. A slot has the position in its low bits, and in the others
// part of the row's hash, which spares a search the cells of most other rows.
class RowTable {
 public:
  // `row_at(i)` gives the row of each of `cells` sorted cells. The table stays
  // empty if they are too many for a slot to number.
  template <typename RowAt>
  void Build(size_t cells, RowAt row_at) {
    if (cells > kEmpty) return;
    std::vector<Slot> starts;
    starts.reserve(cells);
    for (size_t i = 0; i < cells; ++i) {
      if (i == 0 || row_at(i) != row_at(i - 1)) starts.push_back(i);
    }
    position_mask_ = std::bit_ceil(cells + 1) - 1;
    slots_.assign(starts.size() * 3 / 2 + 1, kEmpty);
    for (const Slot position : starts) {
      auto [at, tag] = Hash(row_at(position));
      while (slots_[at] != kEmpty) at = After(at);
      slots_[at] = tag | position;
    }
  }

  // `has_row(i)` says whether the cell at `i` is of `row`.
  template <typename HasRow>
  std::optional<size_t> Find(absl::string_view row, HasRow has_row) const {
    if (slots_.empty()) return std::nullopt;
    for (auto [at, tag] = Hash(row); slots_[at] != kEmpty; at = After(at)) {
      const size_t position = slots_[at] ^ tag;
      if (position <= position_mask_ && has_row(position)) return position;
    }
    return std::nullopt;
  }

  size_t AllocatedBytes() const { return slots_.capacity() * sizeof(Slot); }

 private:
  using Slot = uint16_t;
  // No position has all the bits of the mask set.
  static constexpr Slot kEmpty = UINT16_MAX;

  struct Hashed {
    size_t first_slot;
    Slot tag;
  };

  Hashed Hash(absl::string_view row) const {
    const uint64_t hash = absl::Hash<absl::string_view>()(row);
    return {(hash >> 32) * slots_.size() >> 32,
            static_cast<Slot>(hash & ~position_mask_)};
  }
  size_t After(size_t at) const { return at + 1 < slots_.size() ? at + 1 : 0; }

  std::vector<Slot> slots_;  // At least one is empty.
  size_t position_mask_ = 0;
};

}  // namespace stoa::hfile
