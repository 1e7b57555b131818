#include "loadgen/workload/histogram.h"

#include <numeric>

namespace stoa::loadgen {

Histogram& Histogram::operator+=(const Histogram& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (size_t bucket = 0; bucket < other.counts_.size(); ++bucket) {
    counts_[bucket] += other.counts_[bucket];
  }
  max_ = std::max(max_, other.max_);
  return *this;
}

int64_t Histogram::count() const {
  return std::reduce(counts_.begin(), counts_.end());
}

int64_t Histogram::Percentile(double percent) const {
  const double wanted = static_cast<double>(count()) * percent / 100;
  int64_t seen = 0;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (seen > 0 && static_cast<double>(seen) >= wanted) {
      return std::min(static_cast<int64_t>(TopOf(bucket)), max_);
    }
  }
  return max_;
}

uint64_t Histogram::TopOf(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> kPrecisionBits, 1) - 1;
  return ((bucket - (shift << kPrecisionBits) + 1) << shift) - 1;
}

}  // namespace stoa::loadgen
