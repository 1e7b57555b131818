#include "loadgen/workload/histogram.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "loadgen/workload/random.h"

namespace stoa::loadgen {
namespace {

TEST(HistogramTest, EmptyIsZero) {
  EXPECT_EQ(Histogram().count(), 0);
  EXPECT_EQ(Histogram().Percentile(99), 0);
}

TEST(HistogramTest, SmallValuesAreExact) {
  Histogram histogram;
  for (int value = 1; value <= 100; ++value) histogram.Add(value);
  for (int percent = 1; percent <= 100; ++percent) {
    EXPECT_EQ(histogram.Percentile(percent), percent);
  }
}

TEST(HistogramTest, MergedPercentilesAreJustAboveThoseOfASortedList) {
  Random random(1);
  std::vector<int64_t> values;
  Histogram parts[2];
  for (int i = 0; i < 50'000; ++i) {
    // The first part ends up with fewer buckets than the second.
    values.push_back(random.Below(int64_t{2} << random.Below(i % 2 ? 40 : 20)));
    parts[i % 2].Add(values.back());
  }
  const Histogram& all = parts[0] += parts[1];
  std::ranges::sort(values);
  EXPECT_EQ(all.count(), 50'000);
  EXPECT_EQ(all.max(), values.back());
  for (const double percent :
       {1.0, 25.0, 50.0, 90.0, 99.0, 99.9, 99.99, 100.0}) {
    const int64_t exact = values[std::ceil(50'000 * percent / 100) - 1];
    EXPECT_GE(all.Percentile(percent), exact) << percent;
    EXPECT_LE(all.Percentile(percent), exact + exact / 64) << percent;
  }
}

TEST(HistogramTest, TakesTheWholeRange) {
  Histogram histogram;
  histogram.Add(0);
  histogram.Add(std::numeric_limits<int64_t>::max());
  EXPECT_EQ(histogram.Percentile(50), 0);
  EXPECT_EQ(histogram.Percentile(51), std::numeric_limits<int64_t>::max());
}

}  // namespace
}  // namespace stoa::loadgen
