#include "db/engine/hfile/bloom_bits.h"

#include "stoa/bytes.h"

namespace stoa::hfile {
namespace {

// MurmurHash2, except that the last bytes are signed, as in HBase.
uint32_t MurmurHash(absl::string_view key, uint32_t seed) {
  constexpr uint32_t kMultiplier = 0x5BD1E995;
  uint32_t hash = seed ^ key.size();
  for (; key.size() >= 4; key.remove_prefix(4)) {
    uint32_t word = __builtin_bswap32(LoadBigEndian<uint32_t>(key.data()));
    word *= kMultiplier;
    hash = hash * kMultiplier ^ (word ^ word >> 24) * kMultiplier;
  }
  for (size_t i = 0; i < key.size(); ++i) {
    hash ^= static_cast<uint32_t>(static_cast<int8_t>(key[i])) << (8 * i);
  }
  if (!key.empty()) hash *= kMultiplier;
  hash = (hash ^ hash >> 13) * kMultiplier;
  return hash ^ hash >> 15;
}

}  // namespace

BloomBits::BloomBits(absl::string_view key)
    : start_(MurmurHash(key, 0)), step_(MurmurHash(key, start_)) {}

uint32_t BloomBits::Position(uint32_t i, size_t chunk_bytes) const {
  const uint32_t hash = start_ + i * step_;
  const uint32_t magnitude = static_cast<int32_t>(hash) < 0 ? -hash : hash;
  return magnitude % static_cast<uint32_t>(8 * chunk_bytes);
}

void BloomBits::SetIn(std::string& chunk, uint32_t count) const {
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t position = Position(i, chunk.size());
    char& byte = chunk[position / 8];
    byte = static_cast<char>(byte | 1 << position % 8);
  }
}

bool BloomBits::AreSetIn(absl::string_view chunk, uint32_t count) const {
  // With no early exit, the reads overlap and no branch is mispredicted.
  uint32_t all = 1;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t position = Position(i, chunk.size());
    all &= static_cast<uint8_t>(chunk[position / 8]) >> position % 8;
  }
  return all != 0;
}

}  // namespace stoa::hfile
