#pragma once

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "db/engine/memstore/memory_budget.h"

namespace stoa {

// Hands out memory that is freed all at once. Blocks start small, so that an
// idle region costs little, and grow to a huge page, which spares a skip list
// most of its TLB misses. For one thread at a time.
class Arena {
 public:
  // `budget` may be null, and otherwise must outlive the arena.
  explicit Arena(MemoryBudget* budget) : budget_(budget) {}
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Aligned to eight bytes.
  char* Allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > free_.size()) [[unlikely]]
      return AllocateFromNewBlock(bytes);
    char* const result = free_.data();
    free_.remove_prefix(bytes);
    return result;
  }

 private:
  char* AllocateFromNewBlock(size_t bytes);
  absl::Span<char> NewBlock(size_t bytes);

  MemoryBudget* const budget_;
  std::vector<absl::Span<char>> blocks_;
  absl::Span<char> free_;
  size_t total_bytes_ = 0;
};

}  // namespace stoa
