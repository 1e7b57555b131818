#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "db/base/coding.h"

// The vocabulary of HFile version 3, which docs/formats.md describes.
namespace stoa::hfile {

// No block is larger, stored or decoded. A size above it is damage.
inline constexpr size_t kMaxBlockBytes = 256 << 20;
inline constexpr size_t kMaxIndexLevels = 32;

enum class BlockType : uint8_t {
  kData,
  kEncodedData,
  kLeafIndex,
  kIntermediateIndex,
  kRootIndex,
  kBloomChunk,
  kBloomMeta,
  kMeta,
  kFileInfo,
};
inline constexpr size_t kBlockTypes = 9;

// The eight bytes with which a block starts.
constexpr absl::string_view Magic(BlockType type) {
  constexpr absl::string_view kMagics[kBlockTypes] = {
      "DATABLK*", "DATABLKE", "IDXLEAF2", "IDXINTE2", "IDXROOT2",
      "BLMFBLK2", "BLMFMET2", "METABLKc", "FILEINF2"};
  return kMagics[static_cast<size_t>(type)];
}

// Where a block is in its file, header and checksums included.
struct BlockLocation {
  static constexpr size_t kEncodedBytes = 12;

  uint64_t offset = 0;
  uint32_t size = 0;

  static BlockLocation Read(ByteReader& in) {
    return {in.BigEndian<uint64_t>(), in.BigEndian<uint32_t>()};
  }
  void AppendTo(std::string& out) const {
    AppendBigEndian<uint64_t>(offset, out);
    AppendBigEndian<uint32_t>(size, out);
  }
  uint64_t end() const { return offset + size; }
};

inline size_t SignificantBytes(uint64_t value) {
  return (std::bit_width(value) + 7) / 8;
}

// Hadoop's variable-length integer, for values that are not negative. One below
// 128 is its own byte; any other is kVLongBase minus the count of its bytes,
// then those bytes, big-endian.
inline constexpr uint8_t kVLongBase = 0x90;

inline size_t VLongSize(uint64_t value) {
  return value < 0x80 ? 1 : 1 + SignificantBytes(value);
}

inline char* StoreVLong(uint64_t value, char* to) {
  size_t count = 1;
  if (value >= 0x80) {
    count = SignificantBytes(value);
    *to++ = static_cast<char>(kVLongBase - count);
  }
  while (count > 0) *to++ = static_cast<char>(value >> (8 * --count));
  return to;
}

inline void AppendVLong(uint64_t value, std::string& out) {
  char bytes[9];
  out.append(bytes, StoreVLong(value, bytes));
}

inline uint64_t ReadVLong(ByteReader& in) {
  const auto first = in.BigEndian<uint8_t>();
  if (first < 0x80) return first;
  if (first >= kVLongBase || first < kVLongBase - 8) in.Fail();
  uint64_t value = 0;
  for (const char byte : in.Bytes(kVLongBase - first)) {
    value = value << 8 | static_cast<uint8_t>(byte);
  }
  return value;
}

inline void Append(absl::string_view bytes, std::string& out) {
  out.append(bytes.data(), bytes.size());
}

inline size_t CommonPrefixSize(absl::string_view a, absl::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
         a.begin();
}

}  // namespace stoa::hfile
