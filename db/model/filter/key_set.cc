#include "db/model/filter/key_set.h"

#include <algorithm>
#include <string>
#include <utility>

#include "stoa/bytes.h"
#include "stoa/limits.h"

namespace stoa::filter {

KeySet::KeySet(std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::start);
  for (KeyRange& range : ranges) {
    if (range.empty()) continue;
    if (ranges_.empty()) {
      ranges_.push_back(std::move(range));
      continue;
    }
    std::string& stop = ranges_.back().stop;
    if (stop.empty()) break;
    if (range.start > stop) {
      ranges_.push_back(std::move(range));
    } else if (range.stop.empty() || range.stop > stop) {
      stop = std::move(range.stop);
    }
  }
}

std::optional<KeySet> KeySet::Matching(CompareOp op,
                                       const Comparator& comparator) {
  const absl::string_view key = comparator.operand();
  const bool whole = comparator.kind() == Comparator::Kind::kBinary;
  if ((!whole && comparator.kind() != Comparator::Kind::kBinaryPrefix) ||
      key.size() > limits::kRowKeyBytes) {
    return std::nullopt;
  }
  const KeyRange equal =
      whole ? KeyRange{std::string(key), KeyAfter(key)} : PrefixRange(key);
  std::vector<KeyRange> ranges;
  if (Holds(op, -1) && !key.empty()) ranges.push_back({"", equal.start});
  if (Holds(op, 0)) ranges.push_back(equal);
  if (Holds(op, 1) && !equal.stop.empty()) ranges.push_back({equal.stop, ""});
  return KeySet(std::move(ranges));
}

const KeyRange* KeySet::AtOrAfter(absl::string_view key) const {
  const auto found =
      std::ranges::partition_point(ranges_, [&](const KeyRange& range) {
        return !range.stop.empty() && range.stop <= key;
      });
  return found == ranges_.end() ? nullptr : &*found;
}

const KeyRange* KeySet::AtOrBefore(absl::string_view key) const {
  const auto after = std::ranges::partition_point(
      ranges_, [&](const KeyRange& range) { return range.start <= key; });
  return after == ranges_.begin() ? nullptr : &after[-1];
}

KeyRange PrefixRange(absl::string_view prefix) {
  return {std::string(prefix), PrefixEnd(prefix)};
}

KeyRange HalfOpen(const Interval& interval) {
  const auto& [start, stop, include_start, include_stop] = interval;
  return {include_start || start.empty() ? start : KeyAfter(start),
          !include_stop || stop.empty() ? stop : KeyAfter(stop)};
}

}  // namespace stoa::filter
