#pragma once

#include <cstdint>

namespace stoa {

// Decoded HFile blocks, within a limit in bytes. A block that is read once, as
// in a large scan, never pushes out those that are read again. Thread-safe.
class BlockCache {
 public:
  explicit BlockCache(int64_t capacity_bytes);
  ~BlockCache();

  int64_t used_bytes() const;
};

}  // namespace stoa
