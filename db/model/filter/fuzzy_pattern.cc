#include "db/model/filter/fuzzy_pattern.h"

#include <algorithm>

#include "stoa/bytes.h"

namespace stoa::filter {

FuzzyPattern::FuzzyPattern(const FuzzyKey& key)
    : mask_(key.mask.substr(0, key.mask.find_last_of('0') + 1)),
      bytes_(key.bytes.substr(0, mask_.size())) {}

size_t FuzzyPattern::Agreement(absl::string_view row) const {
  const size_t common = std::min(row.size(), bytes_.size());
  size_t i = 0;
  while (i < common && (IsOpen(i) || row[i] == bytes_[i])) ++i;
  return i;
}

bool FuzzyPattern::Leap(absl::string_view row, Direction direction,
                        std::string& hint) const {
  const bool forward = direction == Direction::kForward;
  const char first_byte = forward ? '\x00' : '\xFF';
  const char last_byte = forward ? '\xFF' : '\x00';

  const size_t fit = Agreement(row);
  hint.assign(row.data(), fit);
  const bool below = fit == row.size() || static_cast<uint8_t>(row[fit]) <
                                              static_cast<uint8_t>(bytes_[fit]);
  if (below != forward) {
    // The row is past all that start as it does: count on in the open bytes.
    while (!hint.empty() &&
           (!IsOpen(hint.size() - 1) || hint.back() == last_byte)) {
      hint.pop_back();
    }
    if (hint.empty()) return false;
    hint.back() = static_cast<char>(hint.back() + (forward ? 1 : -1));
  }
  for (size_t i = hint.size(); i < bytes_.size(); ++i) {
    hint += IsOpen(i) ? first_byte : bytes_[i];
  }
  if (!forward) hint = PrefixEnd(hint);
  return true;
}

}  // namespace stoa::filter
