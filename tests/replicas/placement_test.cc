#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/replicas/fixture.h"

namespace stoa::test {
namespace {

using PlacementTest = ReplicaTest;

TEST_F(PlacementTest, SecondariesFollowEveryChangeOfTheTable) {
  ExpectSecondaries(2);
  STOA_ASSERT_OK(admin().Split("t", "m"));
  ExpectSecondaries(2);
  STOA_ASSERT_OK(admin().Move("t", Region().id, ServerOf(1)));
  ExpectSecondaries(2);
  SetReplicas(2);
  ExpectSecondaries(1);
  SetReplicas(8);
  ExpectSecondaries(2);
  STOA_ASSERT_OK(admin().Merge("t", Region(0).id, Region(1).id));
  ExpectSecondaries(2);
  STOA_ASSERT_OK(admin().DisableTable("t"));
  ExpectSecondaries(0);
  STOA_ASSERT_OK(admin().EnableTable("t"));
  ExpectSecondaries(2);
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(1, "x", 1));
  STOA_ASSERT_OK(admin().TruncateTable("t"));
  EXPECT_FALSE(Must(Replica(1).Get("x")).row);
  ExpectSecondaries(2);

  STOA_ASSERT_OK(admin().DropTable("t"));
  STOA_ASSERT_OK(admin().CreateTable({.name = "t", .families = {{"a"}}}));
  ExpectSecondaries(0);
}

TEST_F(PlacementTest, SecondariesFollowEveryChangeOfTheServers) {
  const std::string drained = ServerOf(1);
  STOA_ASSERT_OK(admin().Drain(drained, true));
  ExpectSecondaries(1);
  EXPECT_EQ(ServerOf(1), "");
  STOA_ASSERT_OK(admin().Drain(drained, false));
  EXPECT_TRUE(Eventually([&] { return ServerOf(1) == drained; }));
  ExpectSecondaries(2);

  for (const size_t left : {1, 0}) {
    cluster_.Kill(ServerOf(0));
    STOA_ASSERT_OK(cluster_.AwaitHealth());
    ExpectSecondaries(left);
  }
  cluster_.Kill("master1");
  cluster_.StartTheDead();
  ExpectSecondaries(2);
  cluster_.CutPower();
  cluster_.StartTheDead();
  ExpectSecondaries(2);
}

TEST_F(PlacementTest, TheOnlySecondaryStaysWhileItsServerCannotOpenTheRegion) {
  SetReplicas(2);
  STOA_ASSERT_OK(admin().Move("t", Region().id, "server2"));
  STOA_ASSERT_OK(cluster_.Stop("server3"));
  ExpectSecondaries(1);
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(1, "x", 1));

  cluster_.disk().Inject(
      {.operation = DiskOperation::kCreate,
       .path_part = absl::StrCat("data/", Region().id, "/")});
  cluster_.Kill("server2");
  ASSERT_TRUE(Eventually([&] { return Region().server == "server1"; }));
  // A whole repair runs, and fails.
  EXPECT_TRUE(
      Eventually([&, before = cluster_.disk().count(DiskOperation::kCreate)] {
        return cluster_.disk().count(DiskOperation::kCreate) > before + 10;
      }));
  EXPECT_EQ(ServerOf(1), "server1");
  EXPECT_EQ(NumberIn(Must(Replica(1).Get("x")).row), 1);

  cluster_.disk().ClearFaults();
  ExpectSecondaries(0);
}

TEST_F(PlacementTest, ChangingSecondariesLeavesTheOwnerAlone) {
  const auto tenure = [this] {
    return Must(cluster_.server(ServerOf(0)).Report("t")).regions.at(0).tenure;
  };
  const Tenure before = tenure();
  SetReplicas(1);
  SetReplicas(3);
  EXPECT_EQ(tenure(), before);
}

TEST_F(PlacementTest, CheckNamesASecondaryThatCannotFollow) {
  const std::string server = ServerOf(2);
  CutOff({server});
  std::vector<std::string> problems;
  ASSERT_TRUE(Eventually([&] {
    problems = Must(admin().Check());
    return !problems.empty();
  }));
  EXPECT_TRUE(absl::StrContains(
      problems[0], "replica 2 on " + server + ": it cannot follow its primary"))
      << problems[0];
}

}  // namespace
}  // namespace stoa::test
