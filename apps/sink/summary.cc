#include "apps/sink/summary.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "apps/text.h"

namespace stoa::apps::sink {
namespace {

constexpr size_t kMaxLabels = 50;
constexpr size_t kMaxLabelBytes = 80;
constexpr absl::string_view kAreIgnored = " records are ignored";
constexpr absl::string_view kOthers = "(others)";

std::string InBrackets(const std::string& text) {
  return text.empty() ? "" : absl::StrCat(" (", text, ")");
}

}  // namespace

void LabelCounts::Add(absl::string_view label, int64_t records) {
  const auto find = [this](absl::string_view wanted) {
    return std::ranges::find_if(
        counts_, [wanted](const auto& count) { return count.first == wanted; });
  };
  label = label.substr(0, kMaxLabelBytes);
  auto known = find(label);
  if (known == counts_.end() && counts_.size() >= kMaxLabels) {
    label = kOthers;
    known = find(label);
  }
  if (known == counts_.end()) {
    counts_.emplace_back(label, records);
  } else {
    known->second += records;
  }
}

LabelCounts& LabelCounts::operator+=(const LabelCounts& other) {
  for (const auto& [label, records] : other.counts_) Add(label, records);
  return *this;
}

std::string LabelCounts::ToString(const std::vector<std::string>& first) const {
  std::map<std::string, int64_t> rest(counts_.begin(), counts_.end());
  std::vector<std::string> words;
  words.reserve(first.size() + rest.size());
  for (const std::string& label : first) {
    words.push_back(absl::StrCat(label, "=", rest[label]));
    rest.erase(label);
  }
  for (const auto& [label, records] : rest) {
    words.push_back(absl::StrCat(Displayable(label), "=", records));
  }
  return absl::StrJoin(words, " ");
}

Summary& Summary::operator+=(const Summary& other) {
  totals += other.totals;
  counted += other.counted;
  ignored += other.ignored;
  skipped += other.skipped;
  if (first_reject.empty()) first_reject = other.first_reject;
  return *this;
}

std::string Summary::ToString(
    const std::vector<std::string>& counted_labels) const {
  std::string text = absl::StrCat(
      "counted ", totals.counted, InBrackets(counted.ToString(counted_labels)),
      ", ignored ", totals.ignored, InBrackets(ignored.ToString()),
      ", rejected ", totals.rejected);
  if (skipped > 0)
    absl::StrAppend(&text, ", skipped ", skipped, " already read");
  return text;
}

absl::Status Summary::NothingCounts() const {
  std::vector<std::string> causes;
  if (totals.rejected > 0) causes.push_back(first_reject);
  if (totals.ignored > 0) {
    causes.push_back(absl::StrCat(totals.ignored, " of ", totals.consumed(),
                                  kAreIgnored, InBrackets(ignored.ToString())));
  }
  if (causes.empty()) causes.emplace_back("there are no records");
  return absl::InvalidArgumentError("nothing could be counted: " +
                                    absl::StrJoin(causes, "; "));
}

bool IgnoredSomeAndCountedNone(const absl::Status& failure) {
  return absl::IsInvalidArgument(failure) &&
         absl::StrContains(failure.message(), kAreIgnored);
}

}  // namespace stoa::apps::sink
