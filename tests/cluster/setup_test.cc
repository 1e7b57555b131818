#include <csignal>
#include <filesystem>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/cluster/fixture.h"
#include "tests/cluster/forwarder.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

constexpr CallOptions kBriefly = {.timeout = absl::Milliseconds(500)};

// No load runs here, and a failover that a busy machine causes would be in the
// way.
class SetupTest : public testing::Test {
 protected:
  ProcessClusterOptions With(int masters, int region_servers) const {
    return {.quorum = ZooKeeper().quorum(),
            .root = root_,
            .masters = masters,
            .region_servers = region_servers,
            .session_timeout = absl::Seconds(30)};
  }

  static Table NewTable(ProcessCluster& cluster) {
    STOA_EXPECT_OK(cluster.admin().CreateTable(
        {.name = "t", .families = {{"f"}}}, {"h", "p"}));
    return Must(cluster.database().OpenTable("t"));
  }

  // Adds 1 to a counter in each region.
  static void ExpectToCount(const Table& table, int64_t count) {
    for (const char* row : {"a", "k", "z"}) {
      EXPECT_EQ(Must(table.Increment(row, "f", "q", 1)), count) << row;
    }
  }

  // Of the cluster's only region server.
  static void ExpectErrorsToName(ProcessCluster& cluster,
                                 const std::string& address) {
    apps::Finished check;
    EXPECT_TRUE(Eventually([&] {
      check = RunStoa({"check", "--db", cluster.address()});
      return absl::StrContains(check.out, address);
    })) << check.out
        << check.err;
    EXPECT_NE(check.exit_code, 0);
    EXPECT_TRUE(Eventually([&] {
      return absl::StrContains(cluster.masters()[0]->Log(), address);
    }));
  }

  static void ExpectRefusal(const std::string& zookeeper,
                            const std::string& root, const std::string& cause) {
    for (const char* command : {"master", "regionserver"}) {
      const apps::Finished refused = RunStoa(
          {command, "--zookeeper", zookeeper, "--root", root, "--port", "0"});
      EXPECT_EQ(refused.exit_code, 1) << command;
      EXPECT_THAT(refused.err, HasSubstr(cause)) << command;
    }
  }

  const TempFolder folder_;
  const std::string root_ = folder_ / "root";
};

TEST_F(SetupTest, ReadsAndWritesNeedNoMaster) {
  ProcessCluster cluster(With(1, 2));
  const Table table = NewTable(cluster);
  ExpectToCount(table, 1);
  cluster.ActiveMaster().Stop(SIGKILL);

  ExpectToCount(table, 2);
  const Table of_new_client =
      Must(Must(Open(cluster.address())).OpenTable("t"));
  ExpectToCount(of_new_client, 3);
  EXPECT_EQ(Must(of_new_client.Aggregate(AggregateKind::kCounters)).sum, 9);
}

TEST_F(SetupTest, ServersThatStopTogetherAllCloseTheirRegions) {
  {
    ProcessCluster cluster(With(1, 3));
    const Table table = NewTable(cluster);
    for (const char* row : {"a", "k", "z"}) {
      STOA_ASSERT_OK(table.Increment(row, "f", "q", 1,
                                     {.durability = Durability::kSkipWal}));
    }
    const StoaProcess& meta_server = cluster.MetaServer();
    EXPECT_EQ(cluster.ActiveMaster().Stop(SIGTERM).exit_code, 0);
    meta_server.Signal(SIGTERM);
    for (StoaProcess* server : cluster.region_servers()) {
      if (server != &meta_server) server->Signal(SIGTERM);
    }
    for (StoaProcess* server : cluster.region_servers()) {
      EXPECT_EQ(server->Wait().exit_code, 0);
    }
  }
  ExpectToCount(Must(Must(Open(root_)).OpenTable("t")), 2);
}

TEST_F(SetupTest, AFolderGoesFromEmbeddedToAClusterAndBack) {
  {
    const Database embedded = Must(Open(root_));
    STOA_ASSERT_OK(embedded.admin().CreateTable(
        {.name = "t", .families = {{"f"}}}, {"h", "p"}));
    ExpectToCount(Must(embedded.OpenTable("t")), 1);
    ExpectRefusal(ZooKeeper().quorum() + "/unused", root_, "in use");
  }
  {
    ProcessCluster cluster(With(1, 2));
    ExpectToCount(Must(cluster.database().OpenTable("t")), 2);
    STOA_EXPECT_ERROR(Open(root_, {.connect_timeout = absl::ZeroDuration()}),
                      kFailedPrecondition, "open " + cluster.address());
    for (StoaProcess& process : cluster.processes()) process.Stop(SIGKILL);
  }
  const Database embedded = Must(Open(root_));
  ExpectToCount(Must(embedded.OpenTable("t")), 3);
  EXPECT_THAT(Must(embedded.admin().Check()), testing::IsEmpty());
}

TEST_F(SetupTest, AWrongRootIsRefused) {
  ProcessCluster cluster(With(1, 1));
  const std::string mistyped = folder_ / "mistyped";
  ExpectRefusal(cluster.zookeeper(), mistyped, "another root");
  EXPECT_FALSE(std::filesystem::exists(mistyped));

  const std::string other = folder_ / "other";
  STOA_ASSERT_OK(Open(other));
  ExpectRefusal(cluster.zookeeper(), other, "another root");
  ExpectToCount(NewTable(cluster), 1);
}

TEST_F(SetupTest, AWrongZnodeIsRefused) {
  ProcessCluster cluster(With(1, 1));
  const Table table = NewTable(cluster);
  const std::string mistyped = ZooKeeper().quorum() + "/mistyped";
  STOA_EXPECT_ERROR(Open("zk://" + mistyped), kNotFound, "/mistyped");
  ExpectRefusal(mistyped, root_, "give --zookeeper " + cluster.zookeeper());
  ExpectToCount(table, 1);
}

TEST_F(SetupTest, AZnodeMayBeSpelledAnotherWayOrChangeOnceAllHaveStopped) {
  {
    ProcessCluster cluster(With(1, 1));
    ExpectToCount(NewTable(cluster), 1);
    const std::string& all = cluster.zookeeper();
    StoaProcess joining({"regionserver", "--root", root_, "--zookeeper",
                         all.substr(all.rfind(',') + 1)});
    joining.Start();
    EXPECT_EQ(joining.Stop(SIGTERM).exit_code, 0);
    for (StoaProcess& process : cluster.processes()) process.Stop(SIGTERM);
  }
  ProcessCluster cluster(With(1, 1));
  ExpectToCount(Must(cluster.database().OpenTable("t")), 2);
}

TEST_F(SetupTest, ServersAreReachedThroughMappedPorts) {
  ProcessCluster cluster(With(0, 0));
  Forwarder to_master;
  Forwarder to_server;
  to_master.ForwardTo(std::stoi(
      cluster.AddMaster({"--advertise", to_master.host_and_port()}).port()));
  to_server.ForwardTo(std::stoi(
      cluster.AddRegionServer({"--advertise", to_server.host_and_port()})
          .port()));
  cluster.AwaitWhole();

  ExpectToCount(NewTable(cluster), 1);
  const ClusterStatus status = Must(cluster.admin().DescribeCluster());
  EXPECT_EQ(status.master, to_master.host_and_port());
  EXPECT_EQ(status.servers.at(0).address, to_server.host_and_port());
}

TEST_F(SetupTest, AnAdvertisedPortThatDoesNotAnswerIsNamed) {
  ProcessCluster cluster(With(1, 0));
  Forwarder mapped;
  const StoaProcess& server =
      cluster.AddRegionServer({"--advertise", mapped.host_and_port()});
  ExpectErrorsToName(cluster, mapped.host_and_port());

  mapped.ForwardTo(std::stoi(server.port()));
  cluster.AwaitWhole();
  const Table table = NewTable(cluster);
  ExpectToCount(table, 1);

  mapped.Unmap();
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(table.Get("a", {}, kBriefly).status().message(),
                             mapped.host_and_port());
  }));
}

TEST_F(SetupTest, AnAdvertisedNameThatDoesNotResolveIsNamed) {
  // Too long a label to ask any name server about.
  const std::string name = std::string(64, 'x') + ".invalid";
  ProcessCluster cluster(With(1, 0));
  const StoaProcess& server = cluster.AddRegionServer({"--advertise", name});
  ExpectErrorsToName(cluster, absl::StrCat(name, ":", server.port()));
}

TEST_F(SetupTest, AServerThatNobodyReachesInheritsNoRegion) {
  ProcessCluster cluster({.quorum = ZooKeeper().quorum(), .root = root_});
  const Table table = NewTable(cluster);
  const Forwarder unmapped;
  cluster.AddRegionServer({"--advertise", unmapped.host_and_port()});
  cluster.OwnerOf("t", "a").Stop(SIGKILL);
  ExpectToCount(table, 1);
}

}  // namespace
}  // namespace stoa::test
