#pragma once

#include <functional>
#include <optional>
#include <string>

#include "stoa/comparator.h"
#include "tests/simulation/random.h"

namespace stoa::simulation {

// A filter's operator and comparator, with what they mean.
struct Comparison {
  bool operator()(const std::string& bytes) const;

  CompareOp op;
  Comparator comparator;
  // The sign of bytes against the comparator; nullopt fails every operator.
  std::function<std::optional<int>(const std::string&)> order;
};

// One that has a fair chance to hold for `sample`.
Comparison NewComparison(Random& random, const std::string& sample);

}  // namespace stoa::simulation
