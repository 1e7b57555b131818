#include "loadgen/workload/pace.h"

#include <algorithm>

namespace stoa::loadgen {

void Pace::Count(int64_t elapsed_ns) {
  for (; second_ < elapsed_ns / 1'000'000'000; ++second_) {
    slowest_ = std::min(slowest_.value_or(rows_in_second_), rows_in_second_);
    rows_in_second_ = 0;
  }
  ++rows_in_second_;
}

}  // namespace stoa::loadgen
