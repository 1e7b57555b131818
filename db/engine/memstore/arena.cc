#include "db/engine/memstore/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "db/base/check.h"

namespace stoa {
namespace {

constexpr size_t kFirstBlockBytes = 1 << 10;
constexpr size_t kHugePageBytes = 2 << 20;

}  // namespace

Arena::~Arena() {
  for (const absl::Span<char> block : blocks_) std::free(block.data());
  if (budget_ != nullptr) budget_->Release(static_cast<int64_t>(total_bytes_));
}

char* Arena::AllocateFromNewBlock(size_t bytes) {
  // A quarter of what is there already bounds the waste.
  const size_t block_bytes = std::clamp(std::bit_floor(total_bytes_ / 4),
                                        kFirstBlockBytes, kHugePageBytes);
  if (bytes > block_bytes / 8) return NewBlock(bytes).data();
  free_ = NewBlock(block_bytes);
  return Allocate(bytes);
}

absl::Span<char> Arena::NewBlock(size_t bytes) {
  const bool huge = bytes == kHugePageBytes;
  void* const memory =
      huge ? std::aligned_alloc(kHugePageBytes, bytes) : std::malloc(bytes);
  STOA_CHECK(memory != nullptr);
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  total_bytes_ += bytes;
  if (budget_ != nullptr) budget_->Charge(static_cast<int64_t>(bytes));
  return blocks_.emplace_back(static_cast<char*>(memory), bytes);
}

}  // namespace stoa
