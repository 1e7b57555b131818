#pragma once

#include <cstdint>
#include <optional>

namespace stoa::loadgen {

// Finds the second of a run in which the fewest rows went through.
class Pace {
 public:
  // One row went through, this long after the start. Times never go back.
  void Count(int64_t elapsed_ns);

  // Of the whole seconds before the latest row; nullopt if there are none.
  std::optional<int64_t> slowest_second_rows() const { return slowest_; }

 private:
  int64_t second_ = 0;
  int64_t rows_in_second_ = 0;
  std::optional<int64_t> slowest_;
};

}  // namespace stoa::loadgen
