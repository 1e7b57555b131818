// What clients see while regions change hands.

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/catalog/log_folders.h"
#include "tests/recovery/counters.h"
#include "tests/recovery/inspection.h"
#include "tests/recovery/scene.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

// Something that happens to the first region of "t".
struct Upheaval {
  std::string name;
  std::function<absl::Status(Scene&)> cause;
};

void PrintTo(const Upheaval& upheaval, std::ostream* out) {
  *out << upheaval.name;
}

absl::Status MoveAway(Scene& scene) {
  return scene.admin().Move("t", scene.RegionOf("a").id, kSpareServer);
}

absl::Status Split(Scene& scene) { return scene.admin().Split("t", "d"); }

absl::Status Merge(Scene& scene) {
  return scene.admin().Merge("t", scene.RegionOf("a").id,
                             scene.RegionOf("h").id);
}

absl::Status Kill(Scene& scene) {
  scene.cluster().Kill(kRegionServer);
  return scene.cluster().AwaitHealth();
}

absl::Status FlushAndKill(Scene& scene) {
  STOA_RETURN_IF_ERROR(scene.admin().Flush("t"));
  return Kill(scene);
}

using UpheavalTest = testing::TestWithParam<Upheaval>;

TEST_P(UpheavalTest, AResentIncrementCountsOnceAndGetsItsValue) {
  Scene scene;
  Network& network = scene.cluster().network();
  network.Intercept([](const Message& message) {
    return message.what == "write" && message.is_reply ? Fate::kHold
                                                       : Fate::kDeliver;
  });
  auto written = std::async(std::launch::async, [&] { return scene.Write(); });
  ASSERT_TRUE(Eventually([&] { return network.held() == 1; }));
  network.Intercept(nullptr);
  STOA_EXPECT_OK(GetParam().cause(scene));
  network.Release(Fate::kLose);
  STOA_EXPECT_OK(written.get());
  STOA_EXPECT_OK(scene.CheckData());
}

TEST_P(UpheavalTest, EachCellOfAWideRowArrivesOnce) {
  constexpr int kCells = 3000;  // Several pages.
  Scene scene;
  RowMutation wide("e");
  std::vector<std::string> expected;
  for (int i = 0; i < kCells; ++i) {
    wide.Set("f", expected.emplace_back(absl::StrFormat("%04d", i)),
             std::string(1000, 'x'));
  }
  STOA_ASSERT_OK(scene.table().Apply(std::move(wide)));

  std::vector<std::string> found;
  for (const absl::StatusOr<Row>& piece :
       scene.table().Scan({.prefix = "e", .cells_per_piece = 7})) {
    STOA_ASSERT_OK(piece);
    if (found.empty()) STOA_ASSERT_OK(GetParam().cause(scene));
    for (const Cell cell : *piece) found.emplace_back(cell.qualifier());
  }
  EXPECT_EQ(found, expected);
}

INSTANTIATE_TEST_SUITE_P(
    Each, UpheavalTest,
    testing::Values(Upheaval{"Move", MoveAway}, Upheaval{"Split", Split},
                    Upheaval{"Merge", Merge}, Upheaval{"Kill", Kill},
                    Upheaval{"FlushAndKill", FlushAndKill}),
    testing::PrintToStringParamName());

// Splits, merges or moves a region. The balancer may get there first.
absl::Status Reshuffle(Admin& admin, std::mt19937& random) {
  STOA_ASSIGN_OR_RETURN(const TableStatus table, admin.DescribeTable("t"));
  const size_t index = random() % table.regions.size();
  const RegionStatus& region = table.regions[index];
  const std::string key(1, static_cast<char>('b' + random() % 25));
  const auto choice = random() % 3;
  if (choice == 0 && index > 0) {
    return admin.Merge("t", region.id, table.regions[index - 1].id);
  }
  if (choice == 1) return admin.Move("t", region.id, "");
  const absl::Status status = admin.Split("t", key);
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

// Logs roll and force flushes, and a read of meta takes several calls.
LocalClusterOptions TinyLimits() {
  LocalClusterOptions options;
  options.tuning.wal_file_bytes = 4 << 10;
  options.tuning.max_wal_files = 2;
  options.tuning.max_page_bytes = 512;
  // A master killed between those calls leaves a scanner, which holds files.
  options.tuning.scanner_lease = absl::Seconds(2);
  return options;
}

TEST(RegionsTest, CountersAreExactWhileRegionsSplitMergeAndMove) {
  LocalCluster cluster(TinyLimits());
  Counters counters(cluster, {"h", "p"});
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    counters.AwaitProgress();
    STOA_ASSERT_OK(Reshuffle(cluster.admin(), random));
  }
  counters.StopAndCheck();
  STOA_EXPECT_OK(AwaitNoLeaks(cluster));
}

TEST(RegionsTest, CountersAreExactWhileProcessesDieBesideAllThat) {
  LocalCluster cluster(TinyLimits());
  Counters counters(cluster, {"h", "p"});
  std::jthread shuffler([&](const std::stop_token& stop) {
    std::mt19937 random(2);
    while (!stop.stop_requested()) {
      Reshuffle(cluster.admin(), random).IgnoreError();
    }
  });
  std::mt19937 random(3);
  for (int round = 0; round < 30; ++round) {
    counters.AwaitProgress();
    const auto choice = random() % 6;
    if (choice == 0) {
      cluster.CutPower();
    } else {
      cluster.Kill(choice <= 3 ? absl::StrCat("server", choice)
                               : absl::StrCat("master", choice - 3));
    }
    cluster.StartTheDead();
  }
  shuffler = {};
  STOA_EXPECT_OK(cluster.AwaitHealth());
  counters.StopAndCheck();
  STOA_EXPECT_OK(AwaitNoLeaks(cluster));
}

// Deletes what the log has, and leaves no marker that would hide it again.
void OutdateTheLog(Scene& scene) {
  for (int round = 0; round < 4; ++round) STOA_ASSERT_OK(scene.Write());
  STOA_ASSERT_OK(scene.admin().Compact("t", Compaction::kMajor));
}

TEST(RegionsTest, MergesARegionWhoseFormerServerHasJustDied) {
  Scene scene;
  STOA_ASSERT_OK(MoveAway(scene));
  scene.cluster().Kill(kRegionServer);
  STOA_ASSERT_OK(Merge(scene));
  EXPECT_EQ(Must(scene.Shape()), "t(f,m)/p u(f)/h=4");
  STOA_EXPECT_OK(scene.CheckData());
}

TEST(RegionsTest, EditsOfAnEarlierStayOnAServerAreNotAppliedAgain) {
  Scene scene;
  STOA_ASSERT_OK(MoveAway(scene));
  OutdateTheLog(scene);
  STOA_ASSERT_OK(
      scene.admin().Move("t", scene.RegionOf("a").id, kRegionServer));
  STOA_ASSERT_OK(scene.Write());
  scene.cluster().Kill(kRegionServer);
  STOA_ASSERT_OK(Merge(scene));
  STOA_EXPECT_OK(scene.CheckData());
}

// Holds kRegionServer in a sync until the others have its regions.
void PauseInASync(Scene& scene) {
  LocalCluster& cluster = scene.cluster();
  ASSERT_TRUE(Eventually([&] { return cluster.disk().waiting_syncs() > 0; }));
  cluster.Pause(kRegionServer);
  cluster.disk().ReleaseSyncs();
  cluster.Expire(kRegionServer);
  STOA_ASSERT_OK(cluster.AwaitHealth());
  OutdateTheLog(scene);
  cluster.Resume(kRegionServer);
}

TEST(RegionsTest, AServerPausedInACompactionDoesNoHarmWhenItWakes) {
  Scene scene;
  LocalCluster& cluster = scene.cluster();
  RegionServer& sleeper = cluster.server(kRegionServer);
  const RegionId region = scene.RegionOf("a").id;
  STOA_ASSERT_OK(scene.admin().Flush("t"));
  cluster.disk().HoldSyncs(".hfile");
  auto compacted = std::async(std::launch::async, [&] {
    return sleeper.Compact("t", Compaction::kMajor);
  });
  PauseInASync(scene);

  EXPECT_FALSE(compacted.get().ok());
  for (const Request& request : std::vector<Request>{
           GetRequest{"a"}, ScanRequest{.plan = ScanPlan{.range = {"", "h"}}},
           WriteRequest{{RowMutation("a").Increment("f", "n", 1)}}}) {
    EXPECT_EQ(CallAndWait(sleeper.data(), region, request).outcome,
              Outcome::kNotServing);
  }
  STOA_EXPECT_OK(cluster.AwaitHealth());
  STOA_EXPECT_OK(AwaitNoLeaks(cluster));
  cluster.CutPower();
  cluster.StartTheDead();
  STOA_EXPECT_OK(scene.CheckData());
}

TEST(RegionsTest, AServerPausedInAWriteDoesNotAcknowledgeIt) {
  Scene scene;
  RegionServer& sleeper = scene.cluster().server(kRegionServer);
  const RegionId region = scene.RegionOf("a").id;
  for (const LiveServer& live : scene.cluster().coordinator().LiveServers()) {
    if (live.id.address != kRegionServer) continue;
    scene.cluster().disk().HoldSyncs(LogFolder(live.id.name, LogKind::kData));
  }
  // The log's writer comes to the second one after the fence.
  const auto write = [&] {
    return CallAndWait(sleeper.data(), region,
                       WriteRequest{{RowMutation("b").DeleteRow()}});
  };
  auto first = std::async(std::launch::async, write);
  ASSERT_TRUE(
      Eventually([&] { return scene.cluster().disk().waiting_syncs() > 0; }));
  auto second = std::async(std::launch::async, write);
  PauseInASync(scene);
  EXPECT_NE(second.get().outcome, Outcome::kAnswered);
  STOA_EXPECT_OK(scene.CheckData());
}

}  // namespace
}  // namespace stoa::test
