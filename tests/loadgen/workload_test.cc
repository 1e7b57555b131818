#include "loadgen/workload/workload.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "loadgen/workload/zipfian.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Gt;
using ::testing::Lt;

constexpr int kDraws = 200'000;

std::vector<Operation> Draw(const OperationSource& source, Random random,
                            int count = kDraws) {
  std::vector<Operation> operations(count);
  for (Operation& operation : operations) operation = source.Next(random);
  return operations;
}

Workload Sized(absl::string_view name, int64_t records) {
  Workload workload = test::Must(FindWorkload(name));
  workload.dataset.records = records;
  return workload;
}

TEST(RandomTest, SeedAndStreamDecideTheNumbers) {
  EXPECT_EQ(Random(7, 1).Next(), Random(7, 1).Next());
  EXPECT_NE(Random(7, 1).Next(), Random(7, 2).Next());
  EXPECT_NE(Random(7, 2).Next(), Random(8, 1).Next());
}

TEST(ZipfianTest, RanksFollowThePowerLaw) {
  Random random(1);
  std::vector<int64_t> ranks(kDraws);
  for (int64_t& rank : ranks) rank = ZipfianRank(random);
  double expected = 0;
  for (int64_t top = 1; top <= 100'000; ++top) {
    expected += std::pow(top, -0.99) / 26.469;
    if (top > 2 && top != 1000 && top != 100'000) continue;
    const auto below = std::ranges::count_if(
        ranks, [top](int64_t rank) { return rank < top; });
    EXPECT_NEAR(1.0 * below / kDraws, expected, top <= 2 ? 0.002 : 0.01) << top;
  }
}

TEST(ZipfianTest, TheMostPopularItemIsYcsbs) {
  // The hash of rank 0, known from YCSB's first key, user6284781860667377211.
  constexpr int64_t kItems = 100'000;
  constexpr int64_t kFirst = 6284781860667377211 % kItems;
  Random random(1);
  std::vector<int> counts(kItems);
  for (int i = 0; i < kDraws; ++i)
    ++counts.at(ScrambledZipfian(random, kItems));
  EXPECT_EQ(std::ranges::max_element(counts) - counts.begin(), kFirst);
}

TEST(DatasetTest, KeysAreDistinctAndFillRegionsEvenly) {
  const std::vector<std::string> splits = SplitKeys(5);
  std::set<std::string> keys;
  std::vector<int> regions(5);
  for (int record = 0; record < 20'000; ++record) {
    const std::string key = RowKey(record).str();
    keys.insert(key);
    ++regions.at(std::ranges::upper_bound(splits, key) - splits.begin());
  }
  EXPECT_EQ(keys.size(), 20'000);
  EXPECT_THAT(regions, Each(AllOf(Gt(3800), Lt(4200))));
}

TEST(WorkloadTest, EveryMixAddsUp) {
  for (const Workload& workload : AllWorkloads()) {
    const auto [get, put, increment, short_scan, full_scan] = workload.mix;
    EXPECT_EQ(get + put + increment + short_scan + full_scan, 100)
        << workload.name;
  }
}

TEST(WorkloadTest, GetIsUniform) {
  std::vector<int> counts(20);
  for (const Operation& get :
       Draw(OperationSource(Sized("get", 20)), Random(1))) {
    ++counts.at(get.record);
  }
  EXPECT_THAT(counts, Each(AllOf(Gt(9600), Lt(10'400))));
}

TEST(WorkloadTest, YcsbAUpdatesOneOfTenFieldsHalfOfTheTime) {
  const OperationSource source(Sized("ycsb-a", 1000));
  std::vector<int> updates(10);
  for (const Operation& operation : Draw(source, Random(1))) {
    if (operation.kind == Operation::Kind::kGet) continue;
    ASSERT_EQ(operation.value.size(), 100);
    ++updates.at(operation.field);
  }
  EXPECT_THAT(updates, Each(AllOf(Gt(9600), Lt(10'400))));
}

TEST(WorkloadTest, ShortScansExpectFewerRowsAtTheEndOfTheTable) {
  for (const int records : {1, 49, 50, 300}) {
    std::set<std::string> keys;
    for (int i = 0; i < records; ++i) keys.insert(RowKey(i).str());
    const OperationSource source(Sized("short-scan", records));
    for (const Operation& scan : Draw(source, Random(1), 1000)) {
      const auto left =
          std::distance(keys.find(RowKey(scan.record).str()), keys.end());
      ASSERT_EQ(scan.rows, std::min<int64_t>(left, kShortScanRows));
    }
  }
}

}  // namespace
}  // namespace stoa::loadgen
