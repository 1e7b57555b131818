#include "loadgen/workload/pace.h"

#include <gtest/gtest.h>

#include <initializer_list>

namespace stoa::loadgen {
namespace {

std::optional<int64_t> SlowestSecond(std::initializer_list<int64_t> millis) {
  Pace pace;
  for (const int64_t elapsed : millis) pace.Count(elapsed * 1'000'000);
  return pace.slowest_second_rows();
}

TEST(PaceTest, TheUnfinishedLastSecondDoesNotCount) {
  EXPECT_EQ(SlowestSecond({1, 999}), std::nullopt);
  EXPECT_EQ(SlowestSecond({1, 2, 999, 1000}), 3);
}

TEST(PaceTest, FindsTheSlowestOfSeveral) {
  EXPECT_EQ(SlowestSecond({1, 2, 3, 1001, 1002, 2001, 2002, 2003, 3000}), 2);
}

TEST(PaceTest, ASecondWithoutRowsIsZero) {
  EXPECT_EQ(SlowestSecond({1, 2, 2500, 3000}), 0);
  EXPECT_EQ(SlowestSecond({1000}), 0);
}

}  // namespace
}  // namespace stoa::loadgen
