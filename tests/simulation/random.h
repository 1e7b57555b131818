#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace stoa::simulation {

// Gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int Below(int64_t bound) { return static_cast<int>(engine_() % bound); }
  int Between(int low, int high) { return low + Below(high - low + 1); }
  bool OneIn(int odds) { return Below(odds) == 0; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return From(choices);
  }
  // `range` must not be empty.
  template <typename Range>
  decltype(auto) From(Range& range) {
    return *std::next(std::begin(range), Below(std::ssize(range)));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace stoa::simulation
