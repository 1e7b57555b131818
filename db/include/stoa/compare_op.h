#pragma once

#include <cstdint>

namespace stoa {

enum class CompareOp : uint8_t {
  kLess,
  kLessOrEqual,
  kEqual,
  kNotEqual,
  kGreaterOrEqual,
  kGreater,
};

// Whether `left op right` holds, given `order`: negative, zero or positive as
// left is below, equal to or above right.
constexpr bool Holds(CompareOp op, int order) {
  switch (op) {
    case CompareOp::kLess:
      return order < 0;
    case CompareOp::kLessOrEqual:
      return order <= 0;
    case CompareOp::kEqual:
      return order == 0;
    case CompareOp::kNotEqual:
      return order != 0;
    case CompareOp::kGreaterOrEqual:
      return order >= 0;
    case CompareOp::kGreater:
      return order > 0;
  }
  return false;
}

}  // namespace stoa
