#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "db/model/cell_codec.h"

namespace stoa {

inline constexpr size_t kRows = 1'000'000;
inline constexpr size_t kValueBytes = 100;
inline constexpr size_t kRowBytes = 24;

// Scattered like YCSB's keys, and kept end to end so that fetching the next one
// adds no cache miss to what is timed.
class Rows {
 public:
  Rows(uint64_t seed, bool sorted) {
    std::vector<uint64_t> numbers(kRows);
    std::ranges::generate(numbers, std::mt19937_64(seed));
    if (sorted) std::ranges::sort(numbers);
    for (const uint64_t n : numbers) {
      absl::StrAppendFormat(&bytes_, "user%020d", n);
    }
  }

  absl::string_view Next() {
    if (next_ == bytes_.size()) next_ = 0;
    next_ += kRowBytes;
    return {bytes_.data() + next_ - kRowBytes, kRowBytes};
  }

  // The next row, with one cell. Valid until the next call.
  Cell NextCell() {
    const absl::string_view row = Next();
    std::ranges::copy(row, value_.data());
    block_.clear();
    return AppendCell(
        {row, "f", "q", 1'700'000'000'000, CellType::kPut, value_}, block_);
  }

 private:
  std::string value_ = std::string(kValueBytes, 'v');
  std::string block_;
  std::string bytes_;
  size_t next_ = 0;
};

inline constexpr uint64_t kPresent = 1;
inline constexpr uint64_t kAbsent = 2;

}  // namespace stoa
