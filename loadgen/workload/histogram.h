#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace stoa::loadgen {

// Counts values that are not negative, in buckets at most 1/64 of a value wide.
class Histogram {
 public:
  void Add(int64_t value) {
    const size_t bucket = BucketOf(value);
    if (bucket >= counts_.size()) counts_.resize(bucket + 1);
    ++counts_[bucket];
    max_ = std::max(max_, value);
  }
  Histogram& operator+=(const Histogram& other);

  int64_t count() const;
  // Exact.
  int64_t max() const { return max_; }
  // A value that `percent` of all are at or below: the top of its bucket, so
  // never too low. 0 if there are none.
  int64_t Percentile(double percent) const;

 private:
  static constexpr int kPrecisionBits = 6;

  static size_t BucketOf(uint64_t value) {
    const size_t shift = std::bit_width(value >> (kPrecisionBits + 1));
    return (shift << kPrecisionBits) + (value >> shift);
  }
  static uint64_t TopOf(size_t bucket);

  std::vector<int64_t> counts_;
  int64_t max_ = 0;
};

}  // namespace stoa::loadgen
