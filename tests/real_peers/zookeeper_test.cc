#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/peers/real_zookeeper.h"

namespace stoa::test {
namespace {

TEST(RealZooKeeperTest, OneServerComesBack) {
  RealZooKeeper zookeeper;
  zookeeper.Kill(0);
  zookeeper.Start(0);
  EXPECT_EQ(zookeeper.Leader(), 0);
}

TEST(RealZooKeeperTest, AnEnsembleReplacesItsLeader) {
  RealZooKeeper zookeeper(3);
  const int first = zookeeper.Leader();
  zookeeper.Pause(first);
  const int second = zookeeper.Leader();
  EXPECT_NE(second, first);
  zookeeper.Resume(first);
  EXPECT_EQ(zookeeper.Leader(), second);

  zookeeper.Kill(second);
  EXPECT_NE(zookeeper.Leader(), second);
  zookeeper.Kill(first);
  zookeeper.Kill(3 - first - second);
  zookeeper.Start(first);
  zookeeper.Start(second);
  EXPECT_THAT(zookeeper.Leader(), testing::AnyOf(first, second));

  // With equal data, the highest number of the majority wins.
  zookeeper.Wipe();
  EXPECT_NE(zookeeper.Leader(), 0);
}

}  // namespace
}  // namespace stoa::test
