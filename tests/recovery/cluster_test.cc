#include <gtest/gtest.h>

#include "tests/local_cluster/local_cluster.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

TEST(ClusterTest, CountersSurviveEachKindOfFailure) {
  LocalCluster cluster;
  STOA_ASSERT_OK(cluster.admin().CreateTable(
      {.name = "t", .families = {{.name = "f"}}}, {"h", "p"}));
  const Table table = Must(cluster.db().OpenTable("t"));
  int64_t count = 0;
  const auto heal_and_count = [&] {
    cluster.StartTheDead();
    STOA_ASSERT_OK(cluster.AwaitHealth());
    ++count;
    for (const char* row : {"a", "k", "z"}) {
      EXPECT_EQ(Must(table.Increment(row, "f", "n", 1)), count);
    }
  };
  heal_and_count();
  for (const char* address : {"server1", "server2", "master1", "server3"}) {
    cluster.Kill(address);
    heal_and_count();
  }
  cluster.CutPower();
  heal_and_count();
  STOA_EXPECT_OK(cluster.Stop(cluster.coordinator().MetaAddress()));
  heal_and_count();
}

}  // namespace
}  // namespace stoa::test
