#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/engine/hfile/format.h"

namespace stoa::hfile {

// Narrows a search among sorted rows without touching them, since each row that
// a search touches is a miss in the processor's cache. It keeps the head of
// each row: as a number, the eight bytes after the prefix that all rows share.
// The heads are in groups, and the last head of each group is kept again in
// this object, so a search that has the object waits for memory only once.
class RowHeads {
 public:
  // Rows before `begin` are smaller than the one sought, and rows from `end` on
  // are larger.
  struct Range {
    size_t begin;
    size_t end;
  };

  // `row_at(i)` gives each of `count` rows, of which there must be some.
  template <typename RowAt>
  void Build(size_t count, RowAt row_at) {
    const absl::string_view first = row_at(0);
    prefix_.assign(first.data(), CommonPrefixSize(first, row_at(count - 1)));
    count_ = count;
    group_size_ = (count + kGroups - 1) / kGroups;
    heads_.assign(kGroups * group_size_, UINT64_MAX);
    for (size_t i = 0; i < count; ++i) heads_[i] = Head(row_at(i));
    for (size_t i = 0; i < kGroups; ++i) {
      last_of_group_[i] = heads_[(i + 1) * group_size_ - 1];
    }
  }

  bool built() const { return count_ > 0; }
  // The two steps of a search, which require built(). The first gives the rows
  // among which the answer begins, and between them the caller can prefetch.
  Range FindGroup(absl::string_view row) const;
  Range FindInGroup(absl::string_view row, Range group) const;

  size_t AllocatedBytes() const {
    return prefix_.capacity() + heads_.capacity() * sizeof(uint64_t);
  }

 private:
  static constexpr size_t kGroups = 32;

  // A row that ends early is padded with zeros, which keeps the order.
  uint64_t Head(absl::string_view row) const {
    if (row.size() <= prefix_.size()) return 0;
    const size_t size = std::min<size_t>(8, row.size() - prefix_.size());
    const size_t end = prefix_.size() + size;
    uint64_t head = 0;
    if (end >= 8) {
      head = LoadBigEndian<uint64_t>(row.data() + end - 8);
    } else {
      for (const char byte : row) head = head << 8 | static_cast<uint8_t>(byte);
    }
    return head << (8 * (8 - size));
  }

  size_t count_ = 0;
  size_t group_size_ = 0;
  std::vector<uint64_t> heads_;
  std::string prefix_;
  std::array<uint64_t, kGroups> last_of_group_{};
};

}  // namespace stoa::hfile
