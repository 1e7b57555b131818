#include <future>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "tests/replicas/fixture.h"

namespace stoa::test {
namespace {

using TimelineTest = ReplicaTest;

constexpr TimelineOptions kPatient = {.hedge_delay = absl::Hours(1)};

TEST_F(TimelineTest, LaggingSecondariesShowOlderWritesAndSaySo) {
  const RegionStatus region = Region();
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(2, "x", 1));
  CutOff({region.secondaries[1]});
  STOA_ASSERT_OK(Write("x", 2));
  const absl::Duration second_written = Uptime();
  ASSERT_TRUE(ComesToShow(1, "x", 2));
  CutOff({region.secondaries[0], region.secondaries[1]});
  STOA_ASSERT_OK(Write("x", 3));
  const absl::Duration third_written = Uptime();
  absl::SleepFor(absl::Milliseconds(50));  // So that 0 is no bound.

  EXPECT_EQ(NumberIn(Must(table_.Get("x"))), 3);
  const TimelineRow fresh = Must(TimelineReader(table_, kPatient).Get("x"));
  EXPECT_EQ(NumberIn(fresh.row), 3);
  EXPECT_EQ(fresh.replica, 0);
  EXPECT_FALSE(fresh.staleness);

  const auto expect_stale = [&](const TimelineReader& reader) {
    const absl::Duration asked = Uptime();
    const TimelineRow found = Must(reader.Get("x"));
    EXPECT_EQ(NumberIn(found.row), 3 - found.replica);
    EXPECT_GE(found.staleness,
              asked - (found.replica == 1 ? third_written : second_written));
    return found.replica;
  };
  EXPECT_EQ(expect_stale(Replica(1)), 1);
  EXPECT_EQ(expect_stale(Replica(2)), 2);
  cluster_.Pause(region.server);
  EXPECT_NE(expect_stale(TimelineReader(table_)), 0);
  cluster_.Resume(region.server);

  CutOff({});
  EXPECT_TRUE(ComesToShow(1, "x", 3));
  EXPECT_TRUE(ComesToShow(2, "x", 3));
}

TEST_F(TimelineTest, AnIdleSecondaryLearnsThatItIsUpToDate) {
  const absl::Duration start = Uptime();
  EXPECT_TRUE(Eventually([&] {
    const absl::Duration asked = Uptime();
    return Must(Replica(1).Get("x")).staleness.value() < asked - start;
  }));
}

TEST_F(TimelineTest, ReadsGoOnWithoutThePrimaryMetaAndTheMasters) {
  const std::string server = cluster_.coordinator().MetaAddress();
  STOA_ASSERT_OK(admin().Move("t", Region().id, server));
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(1, "x", 1));
  ASSERT_TRUE(ComesToShow(2, "x", 1));
  const TimelineReader reader(Must(cluster_.db().OpenTable("t")));
  const auto expect_answers = [&] {
    const TimelineRow absent = Must(reader.Get("y"));
    EXPECT_FALSE(absent.row);
    EXPECT_TRUE(absent.staleness);

    std::promise<TimelineRow> found;
    reader.GetAsync("x", {}, [&](const absl::StatusOr<TimelineRow>& row) {
      found.set_value(row.value_or(TimelineRow()));
    });
    EXPECT_EQ(NumberIn(found.get_future().get().row), 1);

    RowStream rows = reader.Scan();
    std::vector<int64_t> numbers;
    for (const auto& row : rows) numbers.push_back(NumberIn(Must(row)));
    EXPECT_EQ(numbers, std::vector<int64_t>{1});
    EXPECT_TRUE(rows.staleness());
  };
  cluster_.Kill("master1");
  cluster_.Kill("master2");
  cluster_.Pause(server);
  expect_answers();
  cluster_.Kill(server);
  expect_answers();
}

TEST_F(TimelineTest, AScanGoesOnAtASecondaryWhenThePrimaryStops) {
  constexpr int kRows = 400;
  std::vector<std::string> keys;
  for (int i = 0; i < kRows; ++i) {
    keys.push_back(absl::StrCat(1000 + i));
    STOA_ASSERT_OK(table_.Apply(
        RowMutation(keys.back()).Set("a", "v", std::string(4096, 'v'))));
  }
  STOA_ASSERT_OK(Write("x", 1));
  keys.emplace_back("x");
  ASSERT_TRUE(ComesToShow(1, "x", 1));
  ASSERT_TRUE(ComesToShow(2, "x", 1));

  const std::string primary = ServerOf(0);
  RowStream rows = TimelineReader(table_, kPatient).Scan();
  std::vector<std::string> seen;
  for (const auto& row : rows) {
    seen.emplace_back(Must(row).key());
    if (seen.size() > 1) continue;
    EXPECT_FALSE(rows.staleness());
    cluster_.KillUnnoticed(primary);
  }
  EXPECT_EQ(seen, keys);
  EXPECT_TRUE(rows.staleness());
  EXPECT_EQ(rows.metrics().regions, 1);
}

TEST_F(TimelineTest, ReadersReturnToThePrimaryAfterItHasMoved) {
  const TimelineReader reader(table_, kPatient);
  STOA_ASSERT_OK(admin().Move("t", Region().id, ""));
  EXPECT_TRUE(Eventually([&] { return Must(reader.Get("x")).replica == 0; }));
}

TEST_F(TimelineTest, BadReadsNameTheirCause) {
  STOA_EXPECT_ERROR(Replica(3).Get("x"), kInvalidArgument,
                    "no replica 3: its REGION_REPLICATION is 3");
  STOA_EXPECT_ERROR(Replica(-1).Get("x"), kInvalidArgument, "no replica -1");
  STOA_EXPECT_ERROR(*Replica(8).Scan().begin(), kInvalidArgument,
                    "no replica 8");
  STOA_EXPECT_ERROR(
      TimelineReader(table_, {.hedge_delay = absl::Seconds(-1)}).Get("x"),
      kInvalidArgument, "hedge delay");
  STOA_EXPECT_ERROR(Replica(1).Get("x", {.columns = {{"c"}}}), kInvalidArgument,
                    "'c'");

  const std::string server = ServerOf(1);
  cluster_.Pause(server);
  EXPECT_FALSE(
      Replica(1).Get("x", {}, {.timeout = absl::Milliseconds(30)}).ok());
  cluster_.Resume(server);

  STOA_ASSERT_OK(admin().DisableTable("t"));
  STOA_EXPECT_ERROR(TimelineReader(table_).Get("x"), kFailedPrecondition,
                    "disabled");
  STOA_ASSERT_OK(admin().DropTable("t"));
  STOA_EXPECT_ERROR(Replica(1).Get("x"), kNotFound, "no table");
}

}  // namespace
}  // namespace stoa::test
