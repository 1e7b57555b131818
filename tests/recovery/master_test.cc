// What masters do, and what the cluster does without them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/engine/file_name.h"
#include "db/fs/path.h"
#include "db/master/cluster.h"
#include "tests/recovery/counters.h"
#include "tests/recovery/inspection.h"
#include "tests/recovery/scene.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int64_t> RegionsPerServer(Admin& admin) {
  std::vector<int64_t> counts;
  for (const ServerStatus& server : Must(admin.DescribeCluster()).servers) {
    counts.push_back(server.regions);
  }
  return counts;
}

// Returns false if the drop ends before that step.
bool DeposeInADrop(int step) {
  Scene scene;
  LocalCluster& cluster = scene.cluster();
  std::atomic<bool> over = false;
  cluster.tripwire().Arm(kMaster, step, [&] {
    cluster.Pause(kMaster);
    over = true;
  });
  auto dropped = std::async(std::launch::async, [&] {
    cluster.master(kMaster).DropTable("u").IgnoreError();
    over = true;
  });
  EXPECT_TRUE(Eventually([&] { return over.load(); }));
  const std::string paused_at = cluster.tripwire().Disarm();
  if (paused_at.empty()) return false;
  SCOPED_TRACE(paused_at);

  // The user drops it through the next master, and starts anew.
  cluster.Expire(kMaster);
  scene.admin().DropTable("u").IgnoreError();
  STOA_EXPECT_OK(
      scene.admin().CreateTable({.name = "u", .families = {{.name = "g"}}}));
  STOA_EXPECT_OK(Must(cluster.db().OpenTable("u"))
                     .Apply(RowMutation("a").Set("g", "q", "new")));
  STOA_EXPECT_OK(scene.admin().Flush("u"));

  cluster.Resume(kMaster);
  dropped.get();
  STOA_EXPECT_OK(cluster.Stop(kMaster));
  STOA_EXPECT_OK(cluster.AwaitHealth());
  EXPECT_EQ(Must(scene.Shape()), "t(f,m)/h/p u(g)=1");
  STOA_EXPECT_OK(scene.CheckData());
  return true;
}

TEST(MasterTest, ALogThatCannotBeFencedHoldsUpNoOtherServersRegions) {
  Scene scene;
  LocalCluster& cluster = scene.cluster();
  STOA_ASSERT_OK(scene.admin().Move("t", scene.RegionOf("a").id, kSpareServer));
  for (const LiveServer& server : cluster.coordinator().LiveServers()) {
    if (server.id.address != kRegionServer) continue;
    cluster.disk().Inject(
        {.operation = DiskOperation::kRename, .path_part = server.id.name});
  }
  cluster.Kill(kRegionServer);
  cluster.Kill(kSpareServer);
  STOA_EXPECT_OK(scene.table().Get("a").status());
  EXPECT_THAT(scene.RegionOf("h").problem, HasSubstr("is gone"));

  cluster.disk().ClearFaults();
  STOA_EXPECT_OK(cluster.AwaitHealth());
  STOA_EXPECT_OK(scene.CheckData());
}

TEST(MasterTest, ADeposedOneThatWakesUpChangesAndDeletesNothing) {
  int step = 1;
  while (DeposeInADrop(step) && !HasFailure()) ++step;
  EXPECT_GT(step, 6);
}

TEST(MasterTest, MetaComesBackIfADeadMastersCallClosesIt) {
  LocalCluster cluster;
  Network& network = cluster.network();
  network.Intercept([](const Message& message) {
    return message.what == "Release" ? Fate::kHold : Fate::kDeliver;
  });
  auto drained = std::async(std::launch::async, [&] {
    return cluster.master(kMaster).Drain(kMetaServer, true);
  });
  ASSERT_TRUE(Eventually([&] { return network.held() > 0; }));

  // The next master finds meta in order, and then waits to read it.
  std::atomic<int> looks = 0;
  network.Intercept([&](const Message& message) {
    if (message.caller != "master2") return Fate::kDeliver;
    if (message.what == "Report" && message.is_reply) ++looks;
    return message.what == "scan meta" ? Fate::kHold : Fate::kDeliver;
  });
  cluster.Kill(kMaster);
  ASSERT_TRUE(Eventually([&] { return looks >= 3; }));
  STOA_EXPECT_OK(cluster.server(kMetaServer).Release({{kMetaRegion, 1}}));

  EXPECT_TRUE(Eventually(
      [&] { return cluster.coordinator().MetaAddress() != kMetaServer; }));
  network.Intercept(nullptr);
  network.Release(Fate::kDeliver);
  EXPECT_FALSE(drained.get().ok());
  STOA_EXPECT_OK(cluster.AwaitHealth());
}

TEST(MasterTest, ReadsWritesAndFlushesGoOnWithNone) {
  Scene scene;
  LocalCluster& cluster = scene.cluster();
  cluster.Kill("master2");
  cluster.Kill(kMaster);
  STOA_EXPECT_OK(scene.Write());
  STOA_EXPECT_OK(cluster.server(kRegionServer).Flush("t"));
  STOA_EXPECT_OK(scene.CheckData());
  EXPECT_TRUE(Must(Must(cluster.db().OpenTable("u")).Exists("k")));

  // The next one catches up with what it has missed.
  cluster.Kill(kRegionServer);
  cluster.Start("master2");
  STOA_EXPECT_OK(scene.Write());
  STOA_EXPECT_OK(scene.CheckData());
}

TEST(MasterTest, ARollingRestartFailsNoCall) {
  LocalCluster cluster;
  Counters counters(cluster, {"d", "h", "l", "p", "t"});
  for (const char* address :
       {"server1", "server2", "master1", "server3", "master2", "server1"}) {
    counters.AwaitProgress();
    STOA_EXPECT_OK(cluster.Stop(address));
    for (const RegionStatus& region :
         Must(cluster.admin().DescribeTable("t")).regions) {
      EXPECT_NE(region.server, address);
    }
    cluster.Start(address);
  }
  counters.StopAndCheck();
  STOA_EXPECT_OK(cluster.AwaitHealth());
  STOA_EXPECT_OK(AwaitNoLeaks(cluster));
}

TEST(MasterTest, EvensOutANewServerAndThenMovesNothing) {
  LocalCluster cluster({.servers = 2});
  for (const char* table : {"t", "u"}) {
    STOA_ASSERT_OK(cluster.admin().CreateTable(
        {.name = table, .families = {{.name = "f"}}},
        {"d", "h", "l", "p", "t"}));
  }
  EXPECT_THAT(RegionsPerServer(cluster.admin()), ElementsAre(6, 6));
  cluster.Start("server3");
  ASSERT_TRUE(Eventually([&] {
    return RegionsPerServer(cluster.admin()) == std::vector<int64_t>{4, 4, 4};
  }));

  std::atomic<int> surveys = 0;
  std::atomic<int> releases = 0;
  cluster.network().Intercept([&](const Message& message) {
    if (message.what == "Report" && message.is_reply) ++surveys;
    if (message.what == "Release") ++releases;
    return Fate::kDeliver;
  });
  EXPECT_EQ(Must(cluster.admin().Balance()), 0);
  EXPECT_TRUE(Eventually([&] { return surveys > 50; }));
  cluster.network().Intercept(nullptr);
  EXPECT_EQ(releases, 0);
}

TEST(MasterTest, CheckNamesAMissingFileAndThenTheOfflineRegion) {
  Scene scene;
  EXPECT_THAT(Must(scene.admin().Check()), ElementsAre());
  const RegionId region = scene.RegionOf("a", "u").id;
  const std::string name = absl::StrCat("table 'u', region ", region);
  const std::shared_ptr<FileSystem> fs = scene.cluster().disk().Mount();
  const std::string folder = RegionFolder(region);
  const std::string file = JoinPath(folder, Must(fs->List(folder)).back());
  STOA_ASSERT_OK(fs->Rename(file, "aside"));
  EXPECT_THAT(Must(scene.admin().Check()),
              ElementsAre(AllOf(HasSubstr(name), HasSubstr(file))));

  scene.cluster().Kill(kRegionServer);
  const auto names_both = ElementsAre(
      AllOf(HasSubstr(name), HasSubstr(file)),
      AllOf(HasSubstr(name), HasSubstr("not served"), HasSubstr(file)));
  EXPECT_TRUE(Eventually([&] {
    return testing::Matches(names_both)(Must(scene.admin().Check()));
  })) << testing::PrintToString(Must(scene.admin().Check()));
  STOA_EXPECT_OK(scene.CheckData());

  STOA_ASSERT_OK(fs->Rename("aside", file));
  STOA_EXPECT_OK(scene.cluster().AwaitHealth());
  EXPECT_EQ(Must(scene.Shape()), "t(f,m)/h/p u(f)/h=4");
}

TEST(MasterTest, RefusesAServerOfAnotherDatabase) {
  Scene scene;
  LocalCluster& cluster = scene.cluster();
  STOA_EXPECT_ERROR(CheckOneDatabase(cluster.coordinator(), "theirs-"),
                    kFailedPrecondition, "another root");

  // One that gets in all the same is given nothing.
  cluster.Start("server4", "theirs-");
  STOA_EXPECT_ERROR(scene.admin().Move("t", scene.RegionOf("a").id, "server4"),
                    kFailedPrecondition, "server4 uses the same znode");
  STOA_EXPECT_ERROR(scene.admin().DropTable("u"), kFailedPrecondition,
                    "server4");
  EXPECT_THAT(Must(scene.admin().Check()), ElementsAre(HasSubstr("server4")));
  EXPECT_TRUE(Must(cluster.server("server4").Report("")).regions.empty());
  STOA_EXPECT_OK(scene.Write());

  cluster.Kill("server4");
  STOA_EXPECT_OK(cluster.AwaitHealth());
  STOA_EXPECT_OK(scene.CheckData());
}

// The master may have removed its log by then.
TEST(MasterTest, AServerThatWasTakenForStoppedCannotJoin) {
  LocalCoordinator coordinator;
  ASSERT_TRUE(coordinator.HasStopped("late"));
  STOA_EXPECT_ERROR(coordinator.Join({"late", "server1"}), kAborted, "stopped");
}

}  // namespace
}  // namespace stoa::test
