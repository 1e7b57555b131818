#include "loadgen/workload/zipfian.h"

#include <cmath>

namespace stoa::loadgen {
namespace {

constexpr double kRanks = 1e10;
constexpr double kTheta = 0.99;
// The sum of 1 / n^kTheta for n from 1 to kRanks, and from 1 to 2.
constexpr double kZeta = 26.46902820178302;
const double kZetaOfTwo = 1 + std::pow(0.5, kTheta);
const double kEta =
    (1 - std::pow(2 / kRanks, 1 - kTheta)) / (1 - kZetaOfTwo / kZeta);

// FNV-1a over eight bytes, lowest first; then the magnitude, as if signed.
uint64_t YcsbHash(uint64_t value) {
  uint64_t hash = 0xCBF29CE484222325;
  for (int shift = 0; shift < 64; shift += 8) {
    hash = (hash ^ ((value >> shift) & 0xFF)) * 0x100000001B3;
  }
  return static_cast<int64_t>(hash) < 0 ? -hash : hash;
}

}  // namespace

// The approximation that YCSB uses, which is exact for the first two ranks.
int64_t ZipfianRank(Random& random) {
  const double fraction = random.Fraction();
  if (fraction * kZeta < 1) return 0;
  if (fraction * kZeta < kZetaOfTwo) return 1;
  return static_cast<int64_t>(
      kRanks * std::pow(kEta * (fraction - 1) + 1, 1 / (1 - kTheta)));
}

int64_t ScrambledZipfian(Random& random, int64_t items) {
  return static_cast<int64_t>(YcsbHash(ZipfianRank(random)) % items);
}

}  // namespace stoa::loadgen
