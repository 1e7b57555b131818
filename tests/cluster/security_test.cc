#include <csignal>
#include <string>

#include "absl/strings/ascii.h"
#include "db/coord/local_coordinator.h"
#include "db/coord/zookeeper/layout.h"
#include "db/rpc/cluster_transport.h"
#include "stoa/accounts.h"
#include "tests/cluster/fixture.h"
#include "tests/support/certificates.h"

namespace stoa::test {
namespace {

TEST(SecureClusterTest, SurvivesFailoversWithTlsAndLogins) {
  const TempFolder folder;
  const Authority authority;
  const TlsFiles tls = authority.Issue("server");
  ProcessCluster cluster({.quorum = ZooKeeper().quorum(),
                          .root = folder.path(),
                          .options = {"--tls-certificate", tls.certificate,
                                      "--tls-key", tls.key, "--tls-ca", tls.ca},
                          .open = {.tls = authority.Trust()}});
  ASSERT_EQ(RunStoa({"logins", "on", folder.path()}).exit_code, 0);
  for (const StoaProcess& process : cluster.processes()) {
    ASSERT_TRUE(Eventually([&] {
      return absl::IsUnauthenticated(
          Open(process.address(), {.tls = authority.Trust()}).status());
    }));
  }
  const std::string token(absl::StripAsciiWhitespace(
      RunStoa({"logins", "cluster-token", folder.path()}).out));
  cluster.LogIn({.token = token});
  const Accounts accounts(cluster.database());
  STOA_ASSERT_OK(accounts.AddUser("ann", "correct horse"));
  STOA_ASSERT_OK(accounts.Grant("ann", Rights::kAll, CheckedLoad::kTable));
  const OpenOptions as_ann{.login = {"ann", "correct horse"},
                           .tls = authority.Trust()};

  CheckedLoad load(cluster.address(), as_ann);
  load.AwaitProgress();
  // Logins wait for the accounts, and the accounts for the servers.
  cluster.OwnerOf(kAccountsTable, "ann").Stop(SIGKILL);
  cluster.ActiveMaster().Stop(SIGKILL);
  STOA_EXPECT_OK(
      Must(Open(cluster.address(), as_ann)).OpenTable(CheckedLoad::kTable));
  load.AwaitProgress();
  cluster.AwaitWhole();
  cluster.MetaServer().Stop(SIGKILL);
  load.AwaitProgress();
  load.Stop();

  const Database ann = Must(Open(cluster.address(), as_ann));
  load.ExpectAllIn(ann);
  EXPECT_TRUE(Must(ann.RequiresLogin()));
  STOA_EXPECT_ERROR(ann.OpenTable(kAccountsTable), kPermissionDenied, "'ann'");
  STOA_EXPECT_ERROR(Must(Open(cluster.address(), {.tls = authority.Trust()}))
                        .OpenTable(CheckedLoad::kTable),
                    kUnauthenticated, "a login is needed");
  for (const StoaProcess& process : cluster.processes()) {
    EXPECT_THAT(process.Log(), testing::Not(testing::HasSubstr(token)));
  }
}

TEST(SecureClusterTest, ByDefaultNobodyElseCanPassForAServer) {
  const TempFolder folder;
  ProcessCluster cluster({.quorum = ZooKeeper().quorum(),
                          .root = folder.path(),
                          .masters = 1,
                          .region_servers = 2,
                          .session_timeout = absl::Seconds(30)});
  STOA_ASSERT_OK(cluster.admin().CreateTable(
      {.name = "t", .families = {{"f"}}, .replicas = 2}));
  RegionStatus region;
  ASSERT_TRUE(Eventually([&] {
    region = Must(cluster.admin().DescribeTable("t")).regions.front();
    return !region.secondaries.empty() && !region.secondaries[0].empty();
  }));
  const auto view = std::make_shared<LocalCoordinator>();
  const auto primary = Must(view->Join({"primary", region.server}));
  const auto secondary = Must(view->Join({"secondary", region.secondaries[0]}));
  const Accounts accounts(cluster.database());
  STOA_ASSERT_OK(accounts.AddUser("ann", std::nullopt));
  const auto anonymous = rpc::DialCluster(view);
  const auto ann = rpc::DialCluster(
      view, Must(rpc::DialOptions::From(
                {.login = {.token = Must(accounts.CreateToken("ann", ""))}})));
  const auto is_denied = [&](DataService& server, const Request& request) {
    return Eventually([&] {
      return absl::IsPermissionDenied(
          CallAndWait(server, ReplicaId(region.id, 1), request).status);
    });
  };
  EXPECT_THAT(
      std::string(anonymous->Host(region.server).Reconcile("").message()),
      testing::HasSubstr("own servers"));
  EXPECT_TRUE(is_denied(anonymous->Server(region.server), FollowRequest()));
  EXPECT_TRUE(is_denied(ann->Server(region.secondaries[0]), GetRequest{"row"}));

  const zk::Patience patience;
  zk::Znodes znodes(
      Must(zk::Session::Open(Must(zk::Address::Parse(cluster.zookeeper())),
                             absl::Seconds(30), {[] {}, [] {}})),
      patience);
  ASSERT_TRUE(Eventually([&] { return znodes.Sync().ok(); }));
  constexpr auto kKind = zk::Znodes::Kind::kPersistent;
  STOA_EXPECT_ERROR(znodes.Create("x", "", kKind), kPermissionDenied, "");
  STOA_EXPECT_ERROR(znodes.Remove(zk::kDraining), kPermissionDenied, "");
  for (const std::string folder_name :
       {zk::kServers, zk::kMeta, zk::kMasters, zk::kDraining, zk::kStopped}) {
    STOA_EXPECT_ERROR(znodes.Create(folder_name + "/x", "", kKind),
                      kPermissionDenied, "");
    for (const zk::Child& child :
         zk::ChildrenOf(folder_name, Must(znodes.List(folder_name)))) {
      STOA_EXPECT_ERROR(znodes.Set(child.path, ""), kPermissionDenied, "");
      STOA_EXPECT_ERROR(znodes.Remove(child.path), kPermissionDenied, "");
    }
  }
}

}  // namespace
}  // namespace stoa::test
