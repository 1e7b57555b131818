#include "tests/cluster/fixture.h"

#include "absl/strings/str_cat.h"

namespace stoa::test {
namespace {

ProcessClusterOptions OptionsFor(Storage storage, const TempFolder& folder) {
  if (storage == Storage::kFolder) {
    return {.quorum = ZooKeeper().quorum(), .root = folder.path()};
  }
  static int count = 0;
  return {.quorum = ZooKeeper().quorum(),
          .root = absl::StrCat(Hdfs().url(), "/database", ++count),
          .hadoop_conf_folder = Hdfs().conf_folder()};
}

}  // namespace

RealZooKeeper& ZooKeeper() {
  static RealZooKeeper zookeeper(3);
  return zookeeper;
}

RealHdfs& Hdfs() {
  static RealHdfs hdfs({.standby_namenode = true});
  return hdfs;
}

void PrintTo(Storage storage, std::ostream* out) {
  *out << (storage == Storage::kFolder ? "Folder" : "Hdfs");
}

LoadedClusterTest::LoadedClusterTest(Storage storage)
    : cluster_(OptionsFor(storage, folder_)) {}

void LoadedClusterTest::SetUp() {
  load_.AwaitProgress();
  load_.AwaitReshaping();
}

void LoadedClusterTest::TearDown() {
  if (HasFailure()) return;
  AwaitRecovery();
  load_.AwaitReshaping();
  load_.Stop();
  load_.ExpectAllIn(Must(Open(cluster_.address())));
  // A busy machine can bring one more failover at any time.
  apps::Finished check;
  EXPECT_TRUE(Eventually([&] {
    check = RunStoa({"check", "--db", cluster_.address()});
    return check.exit_code == 0;
  })) << check.out
      << check.err;
}

void LoadedClusterTest::AwaitRecovery() {
  load_.AwaitProgress();
  cluster_.AwaitWhole();
}

}  // namespace stoa::test
