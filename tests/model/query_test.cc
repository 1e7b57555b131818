#include "stoa/query.h"

#include <gtest/gtest.h>

#include <vector>

namespace stoa {
namespace {

TEST(KeyRangeTest, HasItsStartButNotItsStop) {
  const KeyRange range = {"b", "d"};
  EXPECT_FALSE(range.Contains("a"));
  EXPECT_TRUE(range.Contains("b"));
  EXPECT_TRUE(range.Contains("c\xFF"));
  EXPECT_FALSE(range.Contains("d"));
  EXPECT_TRUE(KeyRange().Contains("\xFF"));
}

TEST(KeyRangeTest, AnIntersectionHasTheKeysOfBoth) {
  std::vector<KeyRange> ranges;
  for (const char* start : {"", "b", "c", "d"}) {
    for (const char* stop : {"", "b", "c", "d"})
      ranges.push_back({start, stop});
  }
  for (const KeyRange& a : ranges) {
    for (const KeyRange& b : ranges) {
      const KeyRange both = a.Intersect(b);
      bool has_any = false;
      for (const char* key : {"a", "b", "c", "d"}) {
        EXPECT_EQ(both.Contains(key), a.Contains(key) && b.Contains(key));
        has_any |= both.Contains(key);
      }
      EXPECT_EQ(both.empty(), !has_any);
    }
  }
}

TEST(TotalsTest, AddUpPastSixtyFourBitsAndOverEmptyParts) {
  const Totals large = {1, 1, kLatest, kLatest, kLatest};
  Totals totals;
  totals += large;
  totals += Totals();
  totals += large;
  totals += Totals{1, 2, -2, -1, -1};
  EXPECT_EQ(totals.rows, 3);
  EXPECT_EQ(totals.cells, 4);
  EXPECT_TRUE(totals.sum == absl::int128(kLatest) * 2 - 2);
  EXPECT_EQ(totals.min, -1);
  EXPECT_EQ(totals.max, kLatest);
}

}  // namespace
}  // namespace stoa
