#pragma once

#include <cstdint>

#include "absl/numeric/int128.h"

namespace stoa::loadgen {

// SplitMix64's finalizer. No two inputs have the same result.
constexpr uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// SplitMix64. Unlike with the standard distributions, a seed gives the same
// numbers everywhere.
class Random {
 public:
  // The streams of one seed are independent of each other.
  explicit Random(uint64_t seed, uint64_t stream = 0)
      : state_(Scramble(Scramble(seed) + stream)) {}

  uint64_t Next() { return Scramble(state_ += 0x9E3779B97F4A7C15); }
  // In [0, limit).
  int64_t Below(int64_t limit) {
    return static_cast<int64_t>(
        absl::Uint128High64(absl::uint128(Next()) * limit));
  }
  // In [0, 1).
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

 private:
  uint64_t state_;
};

}  // namespace stoa::loadgen
