#include <csignal>

#include "absl/strings/match.h"
#include "tests/cluster/fixture.h"
#include "tests/web/http_client.h"

namespace stoa::test {
namespace {

TEST(HealthTest, EachProcessAnswersForItselfAlone) {
  const TempFolder folder;
  ProcessCluster cluster({.quorum = ZooKeeper().quorum(),
                          .root = folder.path(),
                          .region_servers = 1,
                          .session_timeout = absl::Seconds(30),
                          .options = {"--http-port", "0"}});
  const auto shows = [](const StoaProcess* process, const std::string& line) {
    return absl::StrContains(HttpClient(process->http()).Get("/metrics").body,
                             "\n" + line + "\n");
  };
  STOA_ASSERT_OK(cluster.admin().CreateTable({"t", {{"f"}}}, {"m"}));
  StoaProcess* const server = cluster.region_servers().front();
  EXPECT_TRUE(shows(server, "stoa_regions 2"));
  EXPECT_EQ(HttpClient(server->http()).Get("/readyz").status, 200);

  const StoaProcess* const active = &cluster.ActiveMaster();
  server->Stop(SIGKILL);
  for (const StoaProcess* master : cluster.masters()) {
    EXPECT_EQ(HttpClient(master->http()).Get("/readyz").status, 200);
    EXPECT_TRUE(shows(master, master == active ? "stoa_master_active 1"
                                               : "stoa_master_active 0"));
  }
  ASSERT_EQ(RunStoa({"logins", "on", folder.path()}).exit_code, 0);
  EXPECT_TRUE(Eventually([&] {
    return HttpClient(active->http()).Get("/metrics").status == 401;
  }));
}

}  // namespace
}  // namespace stoa::test
