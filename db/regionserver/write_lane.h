#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "db/base/shared_status.h"
#include "db/engine/memstore/memory_budget.h"
#include "db/engine/wal/wal.h"

namespace stoa {

// The log and the memory that some regions' writes share. Meta has a lane to
// itself, because the flushes that relieve the other one must commit to it.
struct WriteLane {
  explicit WriteLane(int64_t memory_bytes) : budget(memory_bytes) {}

  MemoryBudget budget;
  std::unique_ptr<Wal> wal;
  // Why a flush or compaction has failed, until that region's next one works.
  SharedStatus trouble;
  // Counts the times that flushes alone were not freeing enough memory.
  std::atomic<uint64_t> shortages = 0;
};

}  // namespace stoa
