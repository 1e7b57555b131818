#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <ostream>

#include "tests/cluster/checked_load.h"
#include "tests/peers/real_hdfs.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/processes/process_cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

// All tests share these, and leave them healthy.
RealZooKeeper& ZooKeeper();  // Three servers.
RealHdfs& Hdfs();            // Three DataNodes and two NameNodes.

enum class Storage : uint8_t { kFolder, kHdfs };
void PrintTo(Storage storage, std::ostream* out);

// Two masters and three region servers under load. When the test ends, the
// cluster must become whole by itself, and have all that was acknowledged.
class LoadedClusterTest : public testing::Test {
 protected:
  explicit LoadedClusterTest(Storage storage = Storage::kHdfs);

  void SetUp() override;
  void TearDown() override;

  // Waits until the cluster is whole, and the load goes on.
  void AwaitRecovery();

  const TempFolder folder_;
  ProcessCluster cluster_;
  CheckedLoad load_{cluster_.address()};
};

}  // namespace stoa::test
