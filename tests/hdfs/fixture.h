#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "db/fs/file_system.h"
#include "db/fs/hdfs/config.h"
#include "db/fs/hdfs/name_node.h"
#include "tests/peers/real_hdfs.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

// After this much silence a DataNode hangs up, as scripts/peers/hdfs.sh sets.
inline constexpr absl::Duration kDataNodeTimeout = absl::Seconds(8);

// Three DataNodes and two NameNodes, which all tests share and leave healthy.
// They demand block tokens, and list ten names at a time.
RealHdfs& Hdfs();

// The path of a folder that no other test uses.
std::string NewRoot();

// Bytes that follow from the seed.
std::string RandomBytes(size_t count, int seed);

class HdfsTest : public testing::Test {
 protected:
  HdfsTest();

  // Another client of this test's root, with `config_` as it is now.
  std::shared_ptr<FileSystem> NewClient();

  // What the NameNode knows.
  std::string FullPath(absl::string_view path) const;
  hdfs::wire::Layout LayoutOf(absl::string_view path);
  bool IsClosed(absl::string_view path);
  // The hosts that have the file's last block.
  std::vector<std::string> HostsOf(absl::string_view path);

  // Where a DataNode keeps the file's last block, or an empty path.
  std::filesystem::path ReplicaOf(absl::string_view path, int data_node);

  hdfs::Config config_;
  hdfs::NameNode name_node_{config_};
  const std::shared_ptr<FileSystem> fs_ = NewClient();
};

absl::Status AppendAndSync(WritableFile& file, absl::string_view bytes);

}  // namespace stoa::test
