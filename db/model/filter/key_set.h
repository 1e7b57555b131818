#pragma once

#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "stoa/comparator.h"
#include "stoa/filter.h"
#include "stoa/query.h"

namespace stoa::filter {

// A union of ranges of row keys or qualifiers, which a read can seek through.
class KeySet {
 public:
  // In any order; they may overlap or be empty.
  explicit KeySet(std::vector<KeyRange> ranges);

  // The keys for which the comparison holds, if they form ranges.
  static std::optional<KeySet> Matching(CompareOp op,
                                        const Comparator& comparator);

  // The range that has `key`, or else the nearest one after or before it. Null
  // if there is none.
  const KeyRange* AtOrAfter(absl::string_view key) const;
  const KeyRange* AtOrBefore(absl::string_view key) const;

 private:
  std::vector<KeyRange> ranges_;  // Sorted, with gaps between them.
};

KeyRange PrefixRange(absl::string_view prefix);
KeyRange HalfOpen(const Interval& interval);

}  // namespace stoa::filter
