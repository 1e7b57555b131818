// ZooKeeper itself fails.

#include <deque>

#include "absl/strings/str_cat.h"
#include "tests/coord/harness.h"
#include "tests/coord/relay.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr absl::Duration kUsualSession = absl::Seconds(6);

// Waits for a change to pass from server sN, whose epochs end in N.
bool IsHeard(const Server& server, Coordinator& master, uint64_t epoch) {
  server.membership->AnnounceMeta(epoch);
  return Eventually([&] {
    return server.membership->lease().Holds() &&
           master.MetaAddress() == absl::StrCat("s", epoch % 10, ":1");
  });
}

TEST(ZooKeeperOutageTest, NoMembershipIsLostWithOneServerOfThree) {
  RealZooKeeper zookeeper(3);
  const auto master = Connect(zookeeper.quorum(), Role::kMaster, kUsualSession);
  const auto candidacy = master->Campaign("m:1");
  std::deque<Server> servers;  // Enough for each of the three to have some.
  for (int i = 0; i < 8; ++i) {
    servers.emplace_back(zookeeper.quorum(), absl::StrCat("s", i),
                         kUsualSession);
  }
  uint64_t round = 0;
  const auto expect_all_well = [&] {
    round += 10;
    for (size_t i = 0; i < servers.size(); ++i) {
      ASSERT_TRUE(IsHeard(servers[i], *master, round + i))
          << "server " << i << ", round " << round;
    }
    EXPECT_EQ(master->LiveServers().size(), servers.size());
    EXPECT_TRUE(HearsThat(*master, [&] { return candidacy->term() != 0; }));
  };

  const int killed = zookeeper.Leader();
  zookeeper.Kill(killed);
  expect_all_well();
  zookeeper.Start(killed);

  const int leader = zookeeper.Leader();
  zookeeper.Pause(leader);
  expect_all_well();
  zookeeper.Resume(leader);

  const int follower = 3 - leader - zookeeper.Leader();
  zookeeper.Pause(follower);
  expect_all_well();
  zookeeper.Resume(follower);
  expect_all_well();
}

TEST(ZooKeeperOutageTest, AnOutageOfAllServersCostsNoMembership) {
  RealZooKeeper zookeeper;
  const auto master = Connect(zookeeper.quorum(), Role::kMaster);
  const Server kept(zookeeper.quorum(), "s0", absl::Seconds(4));
  Relay relay(zookeeper.quorum());
  const Server removed(relay.address(), "s1", kShortSession);
  ASSERT_TRUE(IsHeard(removed, *master, 1));
  relay.Cut();
  Operator person(zookeeper.quorum());
  STOA_ASSERT_OK(person->Remove("servers/s1@s1:1"));

  zookeeper.Kill(0);
  const bool stopped_before = master->HasStopped("s1");
  EXPECT_TRUE(HearsThat(*kept.coordinator,
                        [&] { return !kept.membership->lease().Holds(); }));
  EXPECT_EQ(master->HasStopped("s1"), stopped_before);

  zookeeper.Start(0);
  EXPECT_TRUE(HearsThat(*kept.coordinator,
                        [&] { return kept.membership->lease().Holds(); }));
  EXPECT_TRUE(IsHeard(kept, *master, 10));
  EXPECT_TRUE(StopsAfterItsLease(*master, "s1", *removed.membership));
}

TEST(ZooKeeperOutageTest, AllStartOverAfterAWipe) {
  RealZooKeeper zookeeper;
  const auto master = Connect(zookeeper.quorum(), Role::kMaster, kUsualSession);
  const auto client = Connect(zookeeper.quorum(), Role::kClient, kUsualSession);
  const auto candidacy = master->Campaign("m:1");
  Server server(zookeeper.quorum(), "s0", kUsualSession);
  Relay relay(zookeeper.quorum());
  const Server unaware(relay.address(), "s1");  // It has the longest lease.
  // Puts every session far ahead of the transactions of the new ZooKeeper.
  Operator person(zookeeper.quorum());
  for (int i = 0; i < 200; ++i) STOA_ASSERT_OK(person->Set("meta", "stoa 1"));
  ASSERT_TRUE(IsHeard(unaware, *client, 1));
  ASSERT_TRUE(IsHeard(server, *master, 10));
  ASSERT_TRUE(HearsThat(*master, [&] { return candidacy->term() != 0; }));
  const uint64_t old_term = candidacy->term();

  relay.Cut();
  zookeeper.Wipe();
  const auto new_master = Connect(zookeeper.quorum(), Role::kMaster);
  EXPECT_FALSE(new_master->HasStopped("s1"));
  EXPECT_TRUE(HearsThat(*server.coordinator,
                        [&] { return server.membership->lost(); }));
  server.membership = Must(server.coordinator->Join({"s2", "s2:1"}));
  EXPECT_TRUE(IsHeard(server, *client, 2));
  EXPECT_TRUE(HearsThat(*master, [&] { return candidacy->term() > old_term; }));
  EXPECT_TRUE(HearsThat(*master, [&] { return master->HasStopped("s0"); }));

  EXPECT_TRUE(StopsAfterItsLease(*new_master, "s1", *unaware.membership));
  EXPECT_TRUE(StopsAfterItsLease(*master, "s1", *unaware.membership));
  EXPECT_EQ(LiveNames(*master), Names{"s2"});
}

}  // namespace
}  // namespace stoa::test
