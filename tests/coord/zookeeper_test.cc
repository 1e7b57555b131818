// One ZooKeeper that stays up, with a base znode for each test.

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "db/coord/zookeeper/layout.h"
#include "tests/coord/harness.h"
#include "tests/coord/relay.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

class ZooKeeperTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    zookeeper = std::make_unique<RealZooKeeper>();
  }
  static void TearDownTestSuite() { zookeeper = nullptr; }

  static inline std::unique_ptr<RealZooKeeper> zookeeper;

  const std::string base_ = absl::StrCat(
      "/tests/", testing::UnitTest::GetInstance()->current_test_info()->name());
  const std::string direct_ = zookeeper->quorum() + base_;
  Relay relay_{zookeeper->quorum()};
  const std::string relayed_ = relay_.address() + base_;
};

TEST_F(ZooKeeperTest, AClientCreatesNothingAndNamesWhatIsMissing) {
  STOA_EXPECT_ERROR(ConnectToZooKeeper({.address = direct_}), kNotFound,
                    zookeeper->quorum() + ", znode " + base_);
  STOA_EXPECT_ERROR(Operator(zookeeper->quorum() + "/tests")
                        ->Get(base_.substr(sizeof("/tests"))),
                    kNotFound, base_);
}

TEST_F(ZooKeeperTest, NoAnswerNamesWhatWasTried) {
  relay_.Cut();
  STOA_EXPECT_ERROR(
      ConnectToZooKeeper(
          {.address = relayed_, .connect_timeout = absl::Milliseconds(200)}),
      kUnavailable, relay_.address());
}

TEST_F(ZooKeeperTest, OneGoodHostIsEnough) {
  // The resolver refuses this name without asking a name server.
  const std::string unknown = std::string(300, 'x');
  STOA_EXPECT_ERROR(ConnectToZooKeeper({.address = unknown}), kUnavailable,
                    "no host resolves");
  relay_.Cut();
  for (int i = 0; i < 8; ++i) {  // The library shuffles the hosts.
    STOA_EXPECT_OK(ConnectToZooKeeper(
        {.address = absl::StrCat(unknown, ",", relay_.address(), ",", direct_),
         .role = Role::kMaster}));
  }
}

TEST_F(ZooKeeperTest, RefusesAnotherFormat) {
  Connect(direct_, Role::kMaster);
  STOA_ASSERT_OK(Operator(direct_)->Set(zk::kServers, "stoa 2"));
  for (const Role role : {Role::kClient, Role::kMaster}) {
    STOA_EXPECT_ERROR(ConnectToZooKeeper({.address = direct_, .role = role}),
                      kFailedPrecondition, "'stoa 2'");
  }
}

TEST_F(ZooKeeperTest, EveryRoleSeesServersComeDrainAndGo) {
  Server b(direct_, "b");
  const auto master = Connect(direct_, Role::kMaster);
  const auto client = Connect(direct_, Role::kClient);
  EXPECT_EQ(LiveNames(*client), Names{"b"});

  const ServerId odd = {"a/@%40", "unix:/a@b"};
  auto membership = Must(b.coordinator->Join(odd));
  EXPECT_TRUE(membership->lease().Holds());
  STOA_EXPECT_ERROR(master->Join(odd), kAlreadyExists, odd.name);
  for (Coordinator* one : {master.get(), client.get(), b.coordinator.get()}) {
    ASSERT_TRUE(HearsThat(*one, [&] { return LiveNames(*one).size() == 2; }));
    EXPECT_EQ(one->LiveServers()[0].id, odd);
  }
  for (const bool draining : {true, false}) {
    membership->SetDraining(draining);
    for (Coordinator* one : {master.get(), b.coordinator.get()}) {
      EXPECT_TRUE(HearsThat(
          *one, [&] { return one->LiveServers()[0].draining == draining; }));
    }
  }
  EXPECT_FALSE(master->HasStopped(odd.name));

  membership = nullptr;
  EXPECT_TRUE(HearsThat(*master, [&] { return master->HasStopped(odd.name); }));
  EXPECT_EQ(LiveNames(*master), Names{"b"});
  EXPECT_TRUE(
      HearsThat(*client, [&] { return LiveNames(*client) == Names{"b"}; }));
  STOA_EXPECT_ERROR(master->Join(odd), kAborted, "counts as stopped");
}

TEST_F(ZooKeeperTest, NobodyWaitsOutTheLeaseOfAServerThatLeft) {
  Server(direct_, "a").membership = nullptr;
  const auto master = Connect(direct_, Role::kMaster);
  EXPECT_TRUE(HearsThat(*master, [&] { return master->HasStopped("a"); }));
  EXPECT_EQ(Operator(direct_).List(zk::kStopped), Names{"a@left"});
}

TEST_F(ZooKeeperTest, TheHighestMetaEpochOfALiveServerWins) {
  Server a(direct_, "a");
  Server b(direct_, "b");
  const auto client = Connect(direct_, Role::kClient);
  const auto meta_moves_to = [&](const std::string& address) {
    return HearsThat(*client, [&] { return client->MetaAddress() == address; });
  };
  EXPECT_EQ(client->MetaAddress(), "");
  a.membership->AnnounceMeta(10);
  EXPECT_TRUE(meta_moves_to("a:1"));

  b.membership->AnnounceMeta(9);
  a.membership->AnnounceMeta(8);
  Operator person(direct_);
  EXPECT_TRUE(Eventually([&] {
    return person.List(zk::kMeta) == Names{"a@10", "b@9"};
  }));
  EXPECT_EQ(Connect(direct_, Role::kClient)->MetaAddress(), "a:1");
  b.membership->AnnounceMeta(11);
  EXPECT_TRUE(meta_moves_to("b:1"));

  a.membership = nullptr;
  b.membership = nullptr;
  EXPECT_TRUE(meta_moves_to(""));
  const Server of_new_database(direct_, "c");
  of_new_database.membership->AnnounceMeta(1);
  EXPECT_TRUE(meta_moves_to("c:1"));
}

TEST_F(ZooKeeperTest, MastersTakeOverInTurn) {
  const auto one = Connect(direct_, Role::kMaster);
  const auto two = Connect(direct_, Role::kMaster);
  const auto client = Connect(direct_, Role::kClient);
  const auto master_is = [&](const std::string& address) {
    return HearsThat(*client,
                     [&] { return client->MasterAddress() == address; });
  };
  auto first = one->Campaign("z:1");
  ASSERT_TRUE(HearsThat(*one, [&] { return first->term() != 0; }));
  auto second = two->Campaign("a:1");
  Operator person(direct_);
  ASSERT_TRUE(
      Eventually([&] { return person.List(zk::kMasters).size() == 2; }));
  EXPECT_TRUE(master_is("z:1"));
  EXPECT_EQ(second->term(), 0);

  first = nullptr;
  EXPECT_TRUE(HearsThat(*two, [&] { return second->term() != 0; }));
  EXPECT_TRUE(master_is("a:1"));
  second = nullptr;
  EXPECT_TRUE(master_is(""));
}

TEST_F(ZooKeeperTest, AMasterThatIsCutOffStepsDownAndQueuesAgain) {
  const auto one = Connect(relayed_, Role::kMaster, kShortSession);
  const auto two = Connect(direct_, Role::kMaster);
  const auto first = one->Campaign("one:1");
  uint64_t old_term = 0;
  ASSERT_TRUE(HearsThat(*one, [&] { return (old_term = first->term()) != 0; }));
  auto second = two->Campaign("two:1");

  relay_.Cut();
  EXPECT_TRUE(HearsThat(*one, [&] { return first->term() == 0; }));
  EXPECT_TRUE(HearsThat(*two, [&] { return second->term() != 0; }));
  relay_.Mend();
  EXPECT_TRUE(HearsThat(*one, [&] { return one->MasterAddress() == "two:1"; }));
  EXPECT_EQ(first->term(), 0);
  second = nullptr;
  EXPECT_TRUE(HearsThat(*one, [&] { return first->term() > old_term; }));
}

TEST_F(ZooKeeperTest, AnExpiredServerStopsAndJoinsAgain) {
  Server a(relayed_, "a", kShortSession);
  a.membership->AnnounceMeta(1);
  const auto master = Connect(direct_, Role::kMaster);
  const auto client = Connect(direct_, Role::kClient);
  ASSERT_TRUE(
      HearsThat(*client, [&] { return client->MetaAddress() == "a:1"; }));

  relay_.Cut();
  EXPECT_TRUE(StopsAfterItsLease(*master, "a", *a.membership));
  EXPECT_TRUE(HearsThat(*client, [&] {
    return client->MetaAddress().empty() && client->LiveServers().empty();
  }));
  relay_.Mend();
  EXPECT_TRUE(HearsThat(*a.coordinator, [&] { return a.membership->lost(); }));
  EXPECT_FALSE(a.membership->lease().Holds());

  STOA_EXPECT_ERROR(a.coordinator->Join({"a", "a:1"}), kAborted, "stopped");
  a.membership = Must(a.coordinator->Join({"a2", "a:1"}));
  EXPECT_TRUE(
      HearsThat(*master, [&] { return LiveNames(*master) == Names{"a2"}; }));
}

TEST_F(ZooKeeperTest, ARemovedServerThatDoesNotKnowKeepsItsLease) {
  const Server a(relayed_, "a", kShortSession);
  const auto master = Connect(direct_, Role::kMaster);
  Operator person(direct_);
  relay_.Cut();
  person.RemoveChildren(zk::kServers);
  EXPECT_TRUE(StopsAfterItsLease(*master, "a", *a.membership));
}

TEST_F(ZooKeeperTest, AMasterThatWasCutOffAllowsForRenewalsThatItMissed) {
  Relay servers_relay(zookeeper->quorum());
  const Server a(servers_relay.address() + base_, "a", kShortSession);
  const auto master = Connect(relayed_, Role::kMaster);
  Operator person(direct_);
  const auto renewals = [&] {
    return Must(person->Get("servers/a@a:1")).writes;
  };

  relay_.Cut();
  const int seen = renewals();
  ASSERT_TRUE(Eventually([&] { return renewals() > seen + 6; }));
  servers_relay.Cut();
  person.RemoveChildren(zk::kServers);
  relay_.Mend();
  EXPECT_TRUE(StopsAfterItsLease(*master, "a", *a.membership));
}

TEST_F(ZooKeeperTest, RecoversWhenEverythingIsRemoved) {
  Server a(direct_, "a", kShortSession);
  const auto master = Connect(direct_, Role::kMaster);
  const auto client = Connect(direct_, Role::kClient);
  const auto candidacy = master->Campaign("m:1");
  ASSERT_TRUE(HearsThat(*master, [&] { return candidacy->term() != 0; }));
  const uint64_t old_term = candidacy->term();

  Operator person(direct_);
  person.RemoveChildren(zk::kMasters);
  for (const char* folder : {zk::kMeta, zk::kStopped, zk::kServers}) {
    person.RemoveChildren(folder);
    STOA_ASSERT_OK(person->Remove(folder));
  }
  EXPECT_TRUE(HearsThat(*a.coordinator, [&] { return a.membership->lost(); }));
  EXPECT_TRUE(StopsAfterItsLease(*master, "a", *a.membership));
  EXPECT_TRUE(HearsThat(*master, [&] { return candidacy->term() > old_term; }));

  a.membership = Must(a.coordinator->Join({"a2", "a:2"}));
  a.membership->AnnounceMeta(2);
  EXPECT_TRUE(HearsThat(*client, [&] {
    return client->MetaAddress() == "a:2" && client->MasterAddress() == "m:1";
  }));
}

TEST_F(ZooKeeperTest, AZnodeThatWasPutBackByHandGivesNoLease) {
  const Server a(relayed_, "a");
  Operator person(direct_);
  relay_.Cut();
  person.RemoveChildren(zk::kServers);
  STOA_ASSERT_OK(
      person->Create("servers/a@a:1", "", zk::Znodes::Kind::kPersistent));
  relay_.Mend();
  EXPECT_TRUE(HearsThat(*a.coordinator, [&] { return a.membership->lost(); }));
  EXPECT_FALSE(a.membership->lease().Holds());
}

TEST_F(ZooKeeperTest, CreatesWhoseAnswersAreLostHappenOnce) {
  const auto master = Connect(relayed_, Role::kMaster);
  relay_.LoseAnswerTo("servers/a@");
  const auto membership = Must(master->Join({"a", "a:1"}));
  EXPECT_TRUE(membership->lease().Holds());

  relay_.LoseAnswerTo("meta/a@");
  membership->AnnounceMeta(1);
  EXPECT_TRUE(
      HearsThat(*master, [&] { return master->MetaAddress() == "a:1"; }));

  relay_.LoseAnswerTo("masters/m:1@");
  const auto candidacy = master->Campaign("m:1");
  EXPECT_TRUE(HearsThat(*master, [&] { return candidacy->term() != 0; }));
  EXPECT_EQ(Operator(direct_).List(zk::kMasters).size(), 1);
  EXPECT_EQ(relay_.answers_lost(), 3);
}

TEST_F(ZooKeeperTest, WhatIsDoneWhileCutOffTakesEffectLater) {
  // A session that cannot expire while the test waits.
  const auto one = Connect(relayed_, Role::kMaster, absl::Minutes(2));
  const auto two = Connect(direct_, Role::kMaster);
  const auto staying = Must(one->Join({"a", "a:1"}));
  auto leaving = Must(one->Join({"b", "b:1"}));
  auto candidacy = one->Campaign("m:1");
  ASSERT_TRUE(HearsThat(*two, [&] { return two->MasterAddress() == "m:1"; }));

  relay_.Cut();
  staying->SetDraining(true);
  staying->AnnounceMeta(1);
  leaving = nullptr;
  candidacy = nullptr;
  relay_.Mend();
  EXPECT_TRUE(HearsThat(*two, [&] {
    return two->HasStopped("b") && two->LiveServers()[0].draining &&
           two->MetaAddress() == "a:1" && two->MasterAddress().empty();
  }));
}

TEST_F(ZooKeeperTest, RenewalsNeedNoSubscriberAndWakeNoClient) {
  const Server a(direct_, "a", kShortSession);
  std::promise<void> release;
  const auto blocked = a.coordinator->Subscribe(
      [released = release.get_future().share()] { released.wait(); });
  const Server b(direct_, "b");

  const auto client = Connect(direct_, Role::kClient);
  std::atomic<int> notifications = 0;
  const auto counting = client->Subscribe([&] { ++notifications; });
  Operator person(direct_);
  const auto renewals = [&] {
    return Must(person->Get("servers/a@a:1")).writes;
  };
  const int before = renewals();
  EXPECT_TRUE(Eventually([&] { return renewals() > before + 3; }));
  EXPECT_EQ(notifications, 0);
  release.set_value();
}

TEST_F(ZooKeeperTest, MastersRemoveTheOldestMarks) {
  Connect(direct_, Role::kRegionServer);
  Operator person(direct_);
  const auto mark = [&](const std::string& prefix, int count) {
    for (int i = 0; i < count; ++i) {
      STOA_EXPECT_OK(
          person->Create(absl::StrCat("stopped/", prefix, i, "@left"),
                         zk::kFormat, zk::Znodes::Kind::kPersistent));
    }
  };
  mark("old", 65);
  {
    std::vector<std::jthread> threads;  // So that the writes share their syncs.
    threads.reserve(32);
    for (int i = 0; i < 32; ++i) {
      threads.emplace_back(mark, absl::StrCat("new", i, "-"), 30);
    }
  }
  const auto master = Connect(direct_, Role::kMaster);
  ASSERT_TRUE(
      Eventually([&] { return person.List(zk::kStopped).size() == 960; }));
  EXPECT_TRUE(person.List(zk::kStopped).back().starts_with("new"));
}

}  // namespace
}  // namespace stoa::test
