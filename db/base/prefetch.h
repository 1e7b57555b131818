#pragma once

#include <cstddef>
#include <cstdint>

namespace stoa {

// Asks the processor for all of a stretch of memory at once. Only a hint, so
// the stretch may run past what is allocated.
inline void Prefetch(const void* start, size_t bytes) {
  constexpr uintptr_t kLineBytes = 64;
  const auto from = reinterpret_cast<uintptr_t>(start);
  for (uintptr_t line = from - from % kLineBytes; line < from + bytes;
       line += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(line));
  }
}

}  // namespace stoa
