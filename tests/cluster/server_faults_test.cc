#include <algorithm>
#include <csignal>
#include <deque>
#include <future>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "db/coord/local_coordinator.h"
#include "db/rpc/cluster_transport.h"
#include "tests/cluster/fixture.h"

namespace stoa::test {
namespace {

// A way to one region server that, like a client cut off from ZooKeeper, never
// hears that the server has been replaced.
class StaleRoute {
 public:
  StaleRoute(const std::string& address, RegionId region)
      : membership_(Must(view_->Join({"server", address}))),
        server_(transport_->Server(address)),
        region_(region) {}

  std::future<Reply> Send(Request request) {
    return std::async(std::launch::async, CallAndWait, std::ref(server_),
                      region_, std::move(request));
  }

 private:
  const std::shared_ptr<Coordinator> view_ =
      std::make_shared<LocalCoordinator>();
  const std::unique_ptr<Membership> membership_;
  const std::shared_ptr<ClusterTransport> transport_ = rpc::DialCluster(view_);
  DataService& server_;
  const RegionId region_;
};

bool Succeeded(const Reply& reply) {
  return reply.outcome == Outcome::kAnswered && reply.status.ok();
}

class ServerFaultTest : public LoadedClusterTest,
                        public testing::WithParamInterface<Storage> {
 protected:
  ServerFaultTest() : LoadedClusterTest(GetParam()) {}

  // One that has regions of the load, but not meta.
  StoaProcess& PlainServer() {
    std::string address;
    EXPECT_TRUE(Eventually([&] {
      const auto cluster = cluster_.admin().DescribeCluster();
      for (const auto& server : cluster.value_or(ClusterStatus()).servers) {
        if (server.regions > 0 && !server.has_meta) address = server.address;
      }
      return !address.empty();
    }));
    return cluster_.At(address);
  }

  // Waits until the others do all of the work.
  void AwaitReplacement(const StoaProcess& server) {
    EXPECT_TRUE(Eventually([&] {
      const auto cluster = cluster_.admin().DescribeCluster();
      return cluster.ok() && cluster->master != server.host_and_port() &&
             std::ranges::count(cluster->servers, server.host_and_port(),
                                &ServerStatus::address) == 0;
    }));
    load_.AwaitProgress();
  }

  void KillAndRestart(StoaProcess& server) {
    server.Stop(SIGKILL);
    AwaitReplacement(server);
    server.Start();
  }

  void PauseUntilReplaced(StoaProcess& server) {
    server.Pause();
    AwaitReplacement(server);
    server.Resume();
  }
};

TEST_P(ServerFaultTest, KillARegionServer) { KillAndRestart(PlainServer()); }

TEST_P(ServerFaultTest, KillMetasServer) {
  KillAndRestart(cluster_.MetaServer());
}

TEST_P(ServerFaultTest, PauseMetasServer) {
  PauseUntilReplaced(cluster_.MetaServer());
}

TEST_P(ServerFaultTest, APausedOwnerWakesToServeNothingStale) {
  Admin& admin = cluster_.admin();
  STOA_ASSERT_OK(admin.CreateTable({.name = "t", .families = {{"f"}}}));
  const Table table = Must(cluster_.database().OpenTable("t"));
  const RegionId region = Must(admin.DescribeTable("t")).regions.at(0).id;
  STOA_ASSERT_OK(table.Apply(RowMutation("row").Set("f", "q", "old")));
  ASSERT_TRUE(Eventually([&] { return admin.SetBalancing(false).ok(); }));
  StoaProcess* owner = nullptr;
  std::optional<StaleRoute> route;
  ASSERT_TRUE(Eventually([&] {
    owner = &PlainServer();
    admin.Move("t", region, owner->host_and_port()).IgnoreError();
    route.emplace(owner->host_and_port(), region);
    return Succeeded(route->Send(GetRequest{"row"}).get());
  }));

  owner->Pause();
  AwaitReplacement(*owner);
  STOA_EXPECT_OK(table.Apply(RowMutation("row").Set("f", "q", "new")));
  std::future<Reply> read = route->Send(GetRequest{"row"});
  std::future<Reply> write =
      route->Send(WriteRequest{{RowMutation("late").Set("f", "q", "v")}});
  load_.AwaitProgress();  // Meanwhile the two reach the owner's socket.
  owner->Resume();

  // It may have rejoined, and got the region back, before it answers.
  if (const Reply reply = read.get(); Succeeded(reply)) {
    EXPECT_EQ(Row(reply.cells).Value("f", "q"), "new");
  }
  if (Succeeded(write.get())) {
    EXPECT_TRUE(Must(table.Exists("late")));
  }
}

TEST_P(ServerFaultTest, KillEverythingAtOnce) {
  for (StoaProcess& process : cluster_.processes()) process.Signal(SIGKILL);
  for (StoaProcess& process : cluster_.processes()) {
    process.Wait();
    process.Launch();
  }
  for (StoaProcess& process : cluster_.processes()) process.AwaitReady();
}

// These strike at any moment of a reshaping, or of the last fault's recovery.
TEST_P(ServerFaultTest, OverlappingFaults) {
  std::mt19937 random(static_cast<int>(GetParam()));
  const auto wait_up_to = [&](int millis) {
    absl::SleepFor(absl::Milliseconds(random() % millis));
  };
  std::deque<StoaProcess>& processes = cluster_.processes();
  for (int fault = 0; fault < 5; ++fault) {
    wait_up_to(1000);
    StoaProcess& victim = processes[random() % processes.size()];
    if (const auto kind = random() % 3; kind == 0) {
      victim.Pause();
      wait_up_to(4000);
      victim.Resume();
    } else {
      victim.Stop(kind == 1 ? SIGKILL : SIGTERM);
      victim.Start();
    }
  }
}

TEST_P(ServerFaultTest, RollingRestart) {
  for (StoaProcess& process : cluster_.processes()) {
    EXPECT_EQ(process.Stop(SIGTERM).exit_code, 0);
    process.Start();
    AwaitRecovery();
  }
}

INSTANTIATE_TEST_SUITE_P(On, ServerFaultTest,
                         testing::Values(Storage::kFolder, Storage::kHdfs),
                         testing::PrintToStringParamName());

class MasterFaultTest : public ServerFaultTest {};

TEST_P(MasterFaultTest, KillTheActiveOne) {
  KillAndRestart(cluster_.ActiveMaster());
}

TEST_P(MasterFaultTest, PauseTheActiveOneAndLetItLeadAgain) {
  StoaProcess& first = cluster_.ActiveMaster();
  PauseUntilReplaced(first);
  AwaitRecovery();
  for (StoaProcess* master : cluster_.masters()) {
    if (master != &first) master->Stop(SIGTERM);
  }
  EXPECT_EQ(&cluster_.ActiveMaster(), &first);
}

TEST_P(MasterFaultTest, KillItTogetherWithMetasServer) {
  StoaProcess& master = cluster_.ActiveMaster();
  cluster_.MetaServer().Stop(SIGKILL);
  master.Stop(SIGKILL);
}

INSTANTIATE_TEST_SUITE_P(On, MasterFaultTest, testing::Values(Storage::kHdfs),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace stoa::test
