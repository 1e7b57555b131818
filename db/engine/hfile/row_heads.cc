#include "db/engine/hfile/row_heads.h"

#include "db/base/prefetch.h"
#include "db/model/cell_order.h"

namespace stoa::hfile {
namespace {

// How many of the sorted numbers, of which there must be some, are below
// `limit`. Has no branch that depends on them.
size_t CountBelow(const uint64_t* numbers, size_t size, uint64_t limit) {
  size_t below = 0;
  for (; size > 1; size -= size / 2) {
    below += numbers[below + size / 2 - 1] < limit ? size / 2 : 0;
  }
  return below + (numbers[below] < limit ? 1 : 0);
}

}  // namespace

RowHeads::Range RowHeads::FindGroup(absl::string_view row) const {
  const int order = CompareBytes(row.substr(0, prefix_.size()), prefix_);
  if (order < 0) return {0, 0};
  const size_t group =
      order > 0 ? kGroups
                : CountBelow(last_of_group_.data(), kGroups, Head(row));
  const size_t begin = std::min(group * group_size_, count_);
  const size_t end = std::min(begin + group_size_, count_);
  Prefetch(heads_.data() + begin, (end - begin) * sizeof(uint64_t));
  return {begin, end};
}

RowHeads::Range RowHeads::FindInGroup(absl::string_view row,
                                      Range group) const {
  if (group.begin == group.end) return group;
  const uint64_t head = Head(row);
  const uint64_t* const heads = heads_.data();
  const size_t begin = group.begin + CountBelow(heads + group.begin,
                                                group.end - group.begin, head);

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
