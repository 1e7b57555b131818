#include "db/engine/hfile/row_heads.h"

#include "db/model/cell_order.h"

namespace stoa::hfile {
namespace {

constexpr size_t kNumbersPerCacheLine = 8;

// How many of the sorted numbers, of which there must be some, are below
// `limit`. Has no branch that depends on them.
size_t CountBelow(const uint64_t* numbers, size_t size, uint64_t limit) {
  // Asks for the memory at once, instead of line by line as the search goes.
  const size_t stride = std::max(kNumbersPerCacheLine, size / 8);
  for (size_t i = 0; i < size; i += stride) __builtin_prefetch(numbers + i);
  __builtin_prefetch(numbers + size - 1);

  size_t below = 0;
  for (; size > 1; size -= size / 2) {
    below += numbers[below + size / 2 - 1] < limit ? size / 2 : 0;
  }
  return below + (numbers[below] < limit ? 1 : 0);
}

}  // namespace

RowHeads::Range RowHeads::Find(absl::string_view row,
                               const uint32_t* beside) const {
  const int order = CompareBytes(row.substr(0, prefix_.size()), prefix_);
  if (order < 0) return {0, 0};
  const uint64_t head = Head(row);
  const size_t group =
      order > 0 ? kGroups : CountBelow(last_of_group_.data(), kGroups, head);
  if (group == kGroups) return {count_, count_};

  const uint64_t* const heads = heads_.data();
  size_t begin = group * group_size_;
  __builtin_prefetch(beside + begin);
  __builtin_prefetch(beside + std::min(begin + group_size_, count_));
  begin =
      std::min(begin + CountBelow(heads + begin, group_size_, head), count_);

  // Equal heads are mostly the few cells of one row.
  size_t end = begin;
  const size_t near = std::min(begin + group_size_, count_);
  while (end < near && heads[end] == head) ++end;
  if (end == near) {
    end = std::upper_bound(heads + end, heads + count_, head) - heads;
  }
  return {begin, end};
}

}  // namespace stoa::hfile
