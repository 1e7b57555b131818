#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "db/model/cell_filter.h"
#include "stoa/filter.h"

namespace stoa::filter {

// The row keys that have every fixed byte of a FuzzyKey in its place.
class FuzzyPattern {
 public:
  explicit FuzzyPattern(const FuzzyKey& key);

  bool Matches(absl::string_view row) const {
    return Agreement(row) == bytes_.size();
  }

  // For a row that does not match: sets `hint` to a CellFilter::RowHint for the
  // nearest key that does, or returns false if there is none.
  bool Leap(absl::string_view row, Direction direction,
            std::string& hint) const;

 private:
  bool IsOpen(size_t i) const { return mask_[i] == '1'; }
  // How many of the row's first bytes fit.
  size_t Agreement(absl::string_view row) const;

  // Both end with the last fixed byte.
  std::string mask_;
  std::string bytes_;
};

}  // namespace stoa::filter
