#pragma once

#include "absl/strings/string_view.h"
#include "stoa/comparator.h"

namespace stoa::filter {

struct Comparison {
  CompareOp op;
  Comparator comparator;

  bool Matches(absl::string_view bytes) const {
    return comparator.Matches(op, bytes);
  }
};

}  // namespace stoa::filter
