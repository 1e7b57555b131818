#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "db/base/latch.h"
#include "db/rpc/remote_transport.h"
#include "tests/rpc/fixture.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using testing::ElementsAre;
using AdminTest = RpcTest;

FamilySchema SomeFamily(std::string name) {
  return {std::move(name),
          5,
          2,
          absl::Hours(1),
          Compression::kZstd,
          Encoding::kFastDiff,
          BloomType::kRowPrefix,
          4,
          4096,
          true,
          77};
}

TEST_F(AdminTest, EachOperationReachesItsMethod) {
  Admin& admin = client->admin();
  STOA_EXPECT_OK(admin.CreateNamespace("a"));
  STOA_EXPECT_OK(admin.DropNamespace("b"));
  STOA_EXPECT_OK(admin.DisableTable("c"));
  STOA_EXPECT_OK(admin.EnableTable("d"));
  STOA_EXPECT_OK(admin.TruncateTable("e"));
  STOA_EXPECT_OK(admin.DropTable("\xFF"));
  STOA_EXPECT_OK(admin.Flush("g"));
  STOA_EXPECT_OK(admin.Compact("h", Compaction::kMinor));
  STOA_EXPECT_OK(admin.Compact("i", Compaction::kMajor));
  EXPECT_THAT(node->admin().asked,
              ElementsAre("create_namespace a", "drop_namespace b", "disable c",
                          "enable d", "truncate e", "drop \xFF", "flush g",
                          "minor h", "major i"));
  EXPECT_THAT(Must(admin.ListNamespaces()), ElementsAre("default", "other"));
  EXPECT_THAT(Must(admin.ListTables()), ElementsAre("a", "other:b"));
}

TEST_F(AdminTest, SoDoesEachOperationOnRegionsAndServers) {
  Admin& admin = client->admin();
  STOA_EXPECT_OK(admin.Split("a", "\xFF"));
  STOA_EXPECT_OK(admin.Merge("b", 1, 2));
  STOA_EXPECT_OK(admin.Move("c", 3, "there"));
  STOA_EXPECT_OK(admin.Drain("here", true));
  STOA_EXPECT_OK(admin.Drain("here", false));
  STOA_EXPECT_OK(admin.SetBalancing(true));
  EXPECT_THAT(node->admin().asked,
              ElementsAre("split a \xFF", "merge b 1 2", "move c 3 there",
                          "drain here", "undrain here", "balancing on"));
  EXPECT_EQ(Must(admin.Balance()), 7);
  EXPECT_THAT(Must(admin.Check()), ElementsAre("a problem"));

  node->admin().cluster = {"first", false, {{"there", true, false, 5, "why"}}};
  const ClusterStatus cluster = Must(admin.DescribeCluster());
  EXPECT_THAT(cluster,
              testing::FieldsAre("first", false,
                                 ElementsAre(testing::FieldsAre(
                                     "there", true, false, 5, "why"))));
}

TEST_F(AdminTest, SchemasAndRegionsCrossUnchanged) {
  const TableSchema schema{
      "ns:t", {SomeFamily("f"), {"g"}}, Durability::kSkipWal, 1234, 5678};
  STOA_ASSERT_OK(client->admin().CreateTable(schema, {"m", "\xFF"}));
  EXPECT_THAT(node->admin().split_keys, ElementsAre("m", "\xFF"));

  node->admin().table.enabled = false;
  node->admin().table.regions = {{8,
                                  {"a", "\xFF"},
                                  "there",
                                  {{"f", 1, 2, 3, 4}},
                                  0.5,
                                  6,
                                  "why",
                                  {"near"}}};
  const TableStatus table = Must(client->admin().DescribeTable("ns:t"));
  EXPECT_EQ(table.schema, schema);
  EXPECT_FALSE(table.enabled);
  EXPECT_THAT(table.regions,
              ElementsAre(testing::FieldsAre(
                  8, KeyRange{"a", "\xFF"}, "there",
                  ElementsAre(testing::FieldsAre("f", 1, 2, 3, 4)), 0.5, 6,
                  "why", ElementsAre("near"))));

  const TableChange change{
      {SomeFamily("new")}, {{"g", 9}}, {"f"}, {{"A", "b"}}};
  STOA_ASSERT_OK(client->admin().AlterTable("ns:t", change));
  EXPECT_THAT(node->admin().last_change,
              testing::FieldsAre(change.add_families, change.replace_families,
                                 change.drop_families, change.attributes));
}

TEST_F(AdminTest, ErrorsKeepTheirCodeAndBytes) {
  const absl::Status error = absl::UnavailableError(std::string(20000, '\xFF'));
  node->admin().answer = [error] { return absl::Status(error); };
  EXPECT_EQ(client->admin().Flush("t"), error);
  EXPECT_EQ(client->admin().DescribeTable("t").status(), error);
  STOA_EXPECT_ERROR(client->admin().CreateTable({"t", {{"f", 0}}}),
                    kInvalidArgument, "VERSIONS");
}

TEST_F(AdminTest, ALongCallBlocksNothingAndIsUnknownIfCutOff) {
  Latch started;
  Latch may_end;
  node->admin().answer = [&] {
    started.CountDown();
    may_end.Wait();
    return absl::OkStatus();
  };
  auto flush = std::async(std::launch::async,
                          [&] { return client->admin().Flush("t"); });
  started.Wait();
  STOA_EXPECT_OK(Ask(GetRequest{}).status);
  STOA_EXPECT_OK(client->admin().ListTables());

  server->Drain();
  STOA_EXPECT_ERROR(flush.get(), kDeadlineExceeded, "outcome is unknown");
  may_end.CountDown();
  server.reset();
}

TEST_F(AdminTest, ACallThatFindsNoServerHasNotRun) {
  const auto impatient =
      Must(rpc::Dial(endpoint, {.connect_timeout = absl::Seconds(1)}));
  server.reset();
  STOA_EXPECT_ERROR(impatient->admin().Flush("t"), kUnavailable,
                    endpoint.name());
  StartServer();
  STOA_EXPECT_OK(client->admin().Flush("t"));
  EXPECT_THAT(node->admin().asked, ElementsAre("flush t"));
}

}  // namespace
}  // namespace stoa::test
