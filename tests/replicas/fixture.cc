#include "tests/replicas/fixture.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace stoa::test {
namespace {

Table MakeTable(const Database& db, int replicas) {
  STOA_EXPECT_OK(db.admin().SetBalancing(false));
  STOA_EXPECT_OK(db.admin().CreateTable(
      {.name = "t",
       .families = {{.name = "a"},
                    {.name = "b", .mob = true, .mob_threshold_bytes = 4}},
       .replicas = replicas}));
  return Must(db.OpenTable("t"));
}

}  // namespace

ReplicaTest::ReplicaTest(LocalClusterOptions options, int replicas)
    : cluster_(std::move(options)), table_(MakeTable(cluster_.db(), replicas)) {
  STOA_EXPECT_OK(cluster_.AwaitHealth());
}

absl::Status ReplicaTest::Write(const std::string& row, int64_t number) const {
  return table_.Apply(RowMutation(row)
                          .Set("a", "n", EncodeInt64(number))
                          .Set("b", "n", EncodeInt64(number)));
}

int64_t ReplicaTest::NumberIn(const std::optional<Row>& row) {
  if (!row) return 0;
  EXPECT_EQ(row->Int64("a", "n"), row->Int64("b", "n")) << "half of a write";
  return row->Int64("a", "n").value_or(-1);
}

bool ReplicaTest::ComesToShow(int replica, const std::string& row,
                              int64_t number) const {
  return Eventually(
      [&] { return NumberIn(Must(Replica(replica).Get(row)).row) == number; });
}

RegionStatus ReplicaTest::Region(size_t index) const {
  return Must(admin().DescribeTable("t")).regions.at(index);
}

std::string ReplicaTest::ServerOf(int replica) const {
  return replica == 0 ? Region().server : Region().secondaries.at(replica - 1);
}

void ReplicaTest::SetReplicas(int replicas) const {
  STOA_EXPECT_OK(admin().AlterTable(
      "t", {.attributes = {{"REGION_REPLICATION", absl::StrCat(replicas)}}}));
}

void ReplicaTest::CutOff(std::set<std::string> servers) {
  cluster_.network().Intercept(
      [servers = std::move(servers)](const Message& message) {
        return message.what == "follow" && servers.contains(message.caller)
                   ? Fate::kLose
                   : Fate::kDeliver;
      });
}

void ReplicaTest::ExpectSecondaries(size_t count) {
  STOA_ASSERT_OK(cluster_.AwaitHealth());
  testing::AssertionResult last = testing::AssertionFailure();
  EXPECT_TRUE(Eventually([&] { return bool{last = HasSecondaries(count)}; }))
      << last.message();
}

testing::AssertionResult ReplicaTest::HasSecondaries(size_t count) {
  std::set<std::pair<std::string, RegionId>> named;
  for (const TableStatus table = Must(admin().DescribeTable("t"));
       const RegionStatus& region : table.regions) {
    std::set<std::string> servers = {region.server};
    for (size_t i = 0; i < region.secondaries.size(); ++i) {
      const std::string& server = region.secondaries[i];
      if (server.empty()) continue;
      if (!servers.insert(server).second) {
        return testing::AssertionFailure() << "twice on " << server;
      }
      named.emplace(server, ReplicaId(region.id, i + 1));
    }
    if (servers.size() != count + 1) {
      return testing::AssertionFailure()
             << "region " << region.id << " has " << servers.size() - 1;
    }
  }
  std::set<std::pair<std::string, RegionId>> open;
  for (const LiveServer& live : cluster_.coordinator().LiveServers()) {
    for (const ServerReport report =
             Must(cluster_.server(live.id.address).Report(""));
         const RegionReport& region : report.regions) {
      const RegionId id = region.tenure.region;
      if (ReplicaOf(id) != 0) open.emplace(live.id.address, id);
    }
  }
  return testing::AssertionResult(open == named)
         << "meta names " << testing::PrintToString(named)
         << ", and the servers have " << testing::PrintToString(open);
}

}  // namespace stoa::test
