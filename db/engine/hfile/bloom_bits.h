#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

// What the writer and the reader of Bloom filters must agree on.
namespace stoa::hfile {

inline constexpr uint32_t kBloomVersion = 3;
inline constexpr uint32_t kMurmurHashId = 1;
// By BloomType, as the file info spells them.
inline constexpr std::array<absl::string_view, 4> kBloomTypeNames = {
    "NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"};

// The bits that stand for one key, in a chunk of any size but zero.
class BloomBits {
 public:
  explicit BloomBits(absl::string_view key);

  void SetIn(std::string& chunk, uint32_t count) const;
  bool AreSetIn(absl::string_view chunk, uint32_t count) const;

 private:
  uint32_t Position(uint32_t i, size_t chunk_bytes) const;

  uint32_t start_;
  uint32_t step_;
};

}  // namespace stoa::hfile
