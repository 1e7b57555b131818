#include "db/engine/compaction/policy.h"

#include <gtest/gtest.h>

#include <vector>

namespace stoa::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

std::optional<FileSpan> Pick(std::vector<int64_t> sizes_in_mib,
                             bool urgent = false) {
  for (int64_t& size : sizes_in_mib) size *= kMiB;
  return PickMinorCompaction(sizes_in_mib, urgent, Tuning());
}

TEST(CompactionPolicyTest, MergesFilesOfLikeSize) {
  EXPECT_EQ(Pick({10, 10, 10}), std::nullopt);
  EXPECT_EQ(Pick({10, 10, 10, 10, 500}), (FileSpan{0, 4}));
  EXPECT_EQ(Pick({500, 10, 10, 10, 10, 40}), (FileSpan{1, 5}));
  EXPECT_EQ(Pick(std::vector<int64_t>(20, 10)), (FileSpan{0, 12}));
}

TEST(CompactionPolicyTest, MergesUnlikeFilesOnlyForABlockingStore) {
  const std::vector<int64_t> sizes = {10, 100, 1000, 10'000, 100'000};
  EXPECT_EQ(Pick(sizes), std::nullopt);
  EXPECT_EQ(Pick(sizes, /*urgent=*/true), (FileSpan{0, 4}));
}

TEST(CompactionPolicyTest, RegionsComeDueOnceAWeekAndFewAtATime) {
  constexpr int64_t kHourMs = 3'600'000;
  constexpr int kHours = 7 * 24;
  constexpr int kRegionsAnHour = 6;
  std::vector<int> due_in_hour(kHours);
  for (int region = 1; region <= kHours * kRegionsAnHour; ++region) {
    int times_due = 0;
    for (int hour = 0; hour < kHours; ++hour) {
      const int64_t compacted_ms = 1'800'000'000'000 + hour * kHourMs;
      const bool due = IsMajorCompactionDue(region, compacted_ms,
                                            compacted_ms + kHourMs, Tuning());
      times_due += due;
      due_in_hour[hour] += due;
    }
    ASSERT_EQ(times_due, 1) << region;
  }
  for (const int due : due_in_hour) EXPECT_LE(due, kRegionsAnHour + 3);
}

}  // namespace
}  // namespace stoa::test
