#include <algorithm>
#include <csignal>
#include <iostream>
#include <string>
#include <vector>

#include "db/base/clock.h"
#include "stoa/timeline.h"
#include "tests/cluster/fixture.h"

namespace stoa::test {
namespace {

TEST(ReplicasTest, SecondariesAnswerWhileThePrimaryIsStopped) {
  const TempFolder folder;
  ProcessCluster cluster({.quorum = ZooKeeper().quorum(),
                          .root = folder.path(),
                          .masters = 1,
                          .session_timeout = absl::Seconds(6)});
  STOA_ASSERT_OK(cluster.admin().SetBalancing(false));
  STOA_ASSERT_OK(cluster.admin().CreateTable(
      {.name = "t", .families = {{"f"}}, .replicas = 3}));
  cluster.AwaitWhole();
  const Table table = Must(cluster.database().OpenTable("t"));
  const std::string large(3 << 20, 'v');  // Its update travels in pieces.
  STOA_ASSERT_OK(table.Apply(RowMutation("large").Set("f", "q", large)));
  STOA_ASSERT_OK(table.Apply(RowMutation("x").Set("f", "q", "written")));
  for (const int replica : {1, 2}) {
    const TimelineReader reader(table, {.replica = replica});
    ASSERT_TRUE(
        Eventually([&] { return Must(reader.Get("x")).row.has_value(); }));
    EXPECT_TRUE(Must(reader.Get("large")).row->Value("f", "q") == large);
  }

  // With no master, no other server becomes the primary.
  const StoaProcess& primary = cluster.OwnerOf("t", "x");
  cluster.ActiveMaster().Stop(SIGKILL);
  primary.Pause();
  const absl::Duration paused = Uptime();
  const TimelineReader reader(table);
  std::vector<absl::Duration> times;
  for (int i = 0; i < 100; ++i) {
    const absl::Duration asked = Uptime();
    const TimelineRow found = Must(reader.Get("x"));
    times.push_back(Uptime() - asked);
    EXPECT_EQ(found.row.value().Value("f", "q"), "written");
    EXPECT_GE(found.staleness, asked - paused);
  }
  std::ranges::sort(times);
  std::cout << "With a hedge delay of " << TimelineOptions().hedge_delay
            << ", gets took " << times[times.size() / 2] << " (median) and "
            << times.back() << " (longest)\n";

  RowStream rows = reader.Scan();
  std::vector<std::string> keys;
  for (const auto& row : rows) keys.emplace_back(Must(row).key());
  EXPECT_THAT(keys, testing::ElementsAre("large", "x"));
  EXPECT_TRUE(rows.staleness());
}

}  // namespace
}  // namespace stoa::test
