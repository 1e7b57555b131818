#include "store.h"

#include "apps/testing/fixture.h"

namespace starter {
namespace {

using ::stoa::test::Must;

class StoreTest : public stoa::test::DatabaseFixture {
 protected:
  static absl::Time At(int second) { return absl::FromUnixSeconds(second); }

  void SetUp() override {
    STOA_ASSERT_OK(Add(points_, {"cpu", "host=a,zone=west", At(0), 1}));
    STOA_ASSERT_OK(Add(points_, {"cpu", "zone=west,host=b", At(30), 3}));
    STOA_ASSERT_OK(Add(points_, {"cpu", "host=a,zone=west", At(60), 8}));
    STOA_ASSERT_OK(Add(points_, {"cpu2", "", At(0), 100}));
  }

  const Points points_ = Must(EnsurePoints(database()));
};

TEST_F(StoreTest, DownsamplesAllSeriesOfAMetric) {
  const auto samples =
      Must(Read(points_, {.name = "cpu", .step = absl::Minutes(1)}));
  ASSERT_EQ(samples.size(), 2U);
  EXPECT_EQ(samples[0].count, 2);
  EXPECT_EQ(samples[0].mean, 2);
  EXPECT_EQ(samples[1].time, At(60));
}

TEST_F(StoreTest, SelectsByTagsAndTime) {
  const auto samples = Must(Read(points_, {"cpu", "host=a", At(0), At(60)}));
  ASSERT_EQ(samples.size(), 1U);
  EXPECT_EQ(samples[0].max, 1);
}

TEST_F(StoreTest, APointReplacesItsTwin) {
  STOA_ASSERT_OK(Add(points_, {"cpu", "host=b, zone=west", At(30), 5}));
  const auto samples = Must(Read(points_, {"cpu", "host=b"}));
  ASSERT_EQ(samples.size(), 1U);
  EXPECT_EQ(samples[0].mean, 5);
}

TEST_F(StoreTest, RefusesAPointWithoutAValue) {
  STOA_EXPECT_ERROR(Add(points_, {"cpu"}), kInvalidArgument, "finite value");
}

}  // namespace
}  // namespace starter
