// Filters on row keys, against plain predicates, over every short key.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "db/model/cell_filter.h"
#include "stoa/bytes.h"

namespace stoa {
namespace {

constexpr char kBytes[] = {'\0', '\1', '\xFE', '\xFF'};

using Keys = std::vector<std::string>;

Keys AllKeys() {
  Keys keys = {""};
  for (size_t i = 0; keys[i].size() < 4; ++i) {
    for (const char byte : kBytes) keys.push_back(keys[i] + byte);
  }
  keys.erase(keys.begin());
  std::ranges::sort(keys);
  return keys;
}

struct Sample {
  Filter filter;
  std::function<bool(const std::string&)> passes;
};

class Sampler {
 public:
  Sample Tree(int depth) {
    if (depth == 0) {
      constexpr Sample (Sampler::*kLeaves[])() = {
          &Sampler::Prefix, &Sampler::Compared, &Sampler::Range,
          &Sampler::Fuzzy};
      return (this->*kLeaves[Below(4)])();
    }
    const Sample a = Tree(Below(depth));
    const Sample b = Tree(Below(depth));
    if (Below(2) == 0) {
      return {Filter::All({a.filter, b.filter}),
              [=](const auto& row) { return a.passes(row) && b.passes(row); }};
    }
    return {Filter::Any({a.filter, b.filter}),
            [=](const auto& row) { return a.passes(row) || b.passes(row); }};
  }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }

  std::string Key() {
    std::string key(Below(4), '\0');
    for (char& byte : key) byte = kBytes[Below(4)];
    return key;
  }

  Sample Prefix() {
    const std::string prefix = Key();
    return {Filter::Prefix(prefix),
            [=](const auto& row) { return absl::StartsWith(row, prefix); }};
  }

  Sample Compared() {
    const auto op = static_cast<CompareOp>(Below(6));
    const Comparator comparator = Below(2) == 0
                                      ? Comparator::Binary(Key())
                                      : Comparator::BinaryPrefix(Key());
    return {Filter::Row(op, comparator),
            [=](const auto& row) { return comparator.Matches(op, row); }};
  }

  Sample Range() {
    std::vector<Interval> ranges(Below(4));
    for (Interval& range : ranges) {
      do {
        range = {Key(), Key(), Below(2) == 0, Below(2) == 0};
      } while (!range.stop.empty() && range.start >= range.stop);
    }
    return {Filter::MultiRowRange(ranges), [=](const auto& row) {
              return std::ranges::any_of(ranges, [&](const Interval& range) {
                if (row == range.start) return range.include_start;
                if (row == range.stop) return range.include_stop;
                return row > range.start &&
                       (range.stop.empty() || row < range.stop);
              });
            }};
  }

  Sample Fuzzy() {
    std::vector<FuzzyKey> keys(Below(3));
    for (FuzzyKey& key : keys) {
      key.mask = key.bytes = Key();
      for (char& digit : key.mask) digit = "01"[Below(2)];
    }
    return {Filter::FuzzyRow(keys), [=](const auto& row) {
              return std::ranges::any_of(keys, [&](const FuzzyKey& key) {
                for (size_t i = 0; i < key.mask.size(); ++i) {
                  if (key.mask[i] == '1') continue;
                  if (i >= row.size() || row[i] != key.bytes[i]) return false;
                }
                return true;
              });
            }};
  }

  std::mt19937 random_{1};
};

// Visits `keys`, which are in the scan's order, as a reader would.
Keys Scan(const Keys& keys, const Filter& filter, Direction direction) {
  const std::unique_ptr<CellFilter> running = StartFilter(filter, direction);
  Keys passed;
  for (auto key = keys.begin(); key != keys.end() && !running->Done();) {
    if (running->StartRow(*key)) {
      passed.push_back(*key++);
      continue;
    }
    const absl::string_view hint = running->RowHint();
    const auto leaps_over = [&](const std::string& row) {
      return direction == Direction::kForward ? row < hint : row >= hint;
    };
    if (running->Done()) break;
    // All of these filters can seek, so each refusal must bring progress.
    EXPECT_TRUE(!hint.empty() && leaps_over(*key)) << Printable(*key);
    key = std::partition_point(key + 1, keys.end(), leaps_over);
  }
  return passed;
}

TEST(RowHintTest, LeapsLoseNoRowInEitherDirection) {
  const Keys forward = AllKeys();
  const Keys backward(forward.rbegin(), forward.rend());
  Sampler sampler;
  for (int i = 0; i < 3000; ++i) {
    const auto [filter, passes] = sampler.Tree(i % 3);
    SCOPED_TRACE(Printable(filter.ToString()));
    Keys expected;
    std::ranges::copy_if(forward, std::back_inserter(expected), passes);
    ASSERT_EQ(Scan(forward, filter, Direction::kForward), expected);
    std::ranges::reverse(expected);
    ASSERT_EQ(Scan(backward, filter, Direction::kReverse), expected);
  }
}

}  // namespace
}  // namespace stoa
