#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "apps/sink/progress.h"

namespace stoa::apps::sink {

// How many records had each label. Past 50 labels, the rest are "(others)".
class LabelCounts {
 public:
  void Add(absl::string_view label, int64_t records = 1);
  LabelCounts& operator+=(const LabelCounts& other);

  // Such as "click=2 view=7", sorted; those in `first` come first, also at 0.
  std::string ToString(const std::vector<std::string>& first = {}) const;

 private:
  std::vector<std::pair<std::string, int64_t>> counts_;
};

// What became of the records of one run.
struct Summary {
  Summary& operator+=(const Summary& other);

  // Such as "counted 9 (sale=9), ignored 2 (ping=2), rejected 0". It always
  // shows `counted_labels`.
  std::string ToString(
      const std::vector<std::string>& counted_labels = {}) const;
  // For records of which none counts, an error that says why.
  absl::Status NothingCounts() const;

  Totals totals;
  LabelCounts counted;
  LabelCounts ignored;
  int64_t skipped = 0;       // Records of a file that an earlier run has read.
  std::string first_reject;  // Its place and reason.
};

// Whether `failure` is from Summary::NothingCounts, for records of which some
// were ignored. An app can then say how to make them count.
bool IgnoredSomeAndCountedNone(const absl::Status& failure);

}  // namespace stoa::apps::sink
