#include <csignal>

#include "tests/cluster/fixture.h"

namespace stoa::test {
namespace {

using PeerFaultTest = LoadedClusterTest;

TEST_F(PeerFaultTest, KillADataNode) {
  Hdfs().KillDataNode(0);
  AwaitRecovery();
  load_.AwaitReshaping();
  // Its log has lost a replica.
  cluster_.MetaServer().Stop(SIGKILL);
  AwaitRecovery();
  Hdfs().StartDataNode(0);
}

TEST_F(PeerFaultTest, PauseADataNode) {
  Hdfs().PauseDataNode(1);
  AwaitRecovery();
  load_.AwaitReshaping();
  Hdfs().ResumeDataNode(1);
}

TEST_F(PeerFaultTest, RestartTheNameNode) { Hdfs().RestartNameNode(); }

TEST_F(PeerFaultTest, FailOverToTheStandbyNameNode) {
  Hdfs().FailOver();
  AwaitRecovery();
  // The new NameNode must fence a log that the old one opened.
  cluster_.MetaServer().Stop(SIGKILL);
}

TEST_F(PeerFaultTest, KillZooKeepersLeader) {
  const int leader = ZooKeeper().Leader();
  ZooKeeper().Kill(leader);
  EXPECT_NE(ZooKeeper().Leader(), leader);
  AwaitRecovery();
  ZooKeeper().Start(leader);
}

TEST_F(PeerFaultTest, PauseZooKeepersLeader) {
  const int leader = ZooKeeper().Leader();
  ZooKeeper().Pause(leader);
  EXPECT_NE(ZooKeeper().Leader(), leader);
  AwaitRecovery();
  ZooKeeper().Resume(leader);
}

TEST_F(PeerFaultTest, WipeZooKeeper) { ZooKeeper().Wipe(); }

}  // namespace
}  // namespace stoa::test
