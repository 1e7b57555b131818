#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "tests/peers/real_hdfs.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using ::testing::HasSubstr;

// The file's text is its path.
void Put(const RealHdfs& hdfs, const std::string& path) {
  const TempFolder folder;
  std::ofstream(folder / "file") << path;
  const apps::Finished put = hdfs.FsShell({"-put", folder / "file", path});
  ASSERT_EQ(put.exit_code, 0) << put.err;
}

TEST(RealHdfsTest, ServersComeBackWithTheirData) {
  RealHdfs hdfs({.datanodes = 2});
  Put(hdfs, "/a");
  hdfs.KillDataNode(1);
  hdfs.RestartNameNode();
  hdfs.StartDataNode(1);
  const std::string blocks =
      hdfs.RunTool("fsck", {"/a", "-files", "-blocks", "-locations"}).out;
  EXPECT_THAT(blocks, HasSubstr("[" + RealHdfs::DataNodeHost(0) + ":"));
  EXPECT_THAT(blocks, HasSubstr("[" + RealHdfs::DataNodeHost(1) + ":"));
  EXPECT_TRUE(std::filesystem::exists(hdfs.DataNodeFolder(1) + "/current"));

  hdfs.KillDataNode(0);
  hdfs.PauseDataNode(1);
  hdfs.ResumeDataNode(1);
  EXPECT_EQ(hdfs.FsShell({"-cat", hdfs.url() + "/a"}).out, "/a");
}

TEST(RealHdfsTest, TheStandbyTakesOver) {
  RealHdfs hdfs({.datanodes = 1, .standby_namenode = true});
  Put(hdfs, "/a");
  hdfs.FailOver(RealHdfs::OldActive::kKilled);
  Put(hdfs, "/b");
  hdfs.FailOver(RealHdfs::OldActive::kDemoted);
  EXPECT_THAT(hdfs.RunTool("haadmin", {"-getAllServiceState"}).out,
              testing::ContainsRegex("active.*standby"));
  EXPECT_EQ(hdfs.FsShell({"-cat", "/a", "/b"}).out, "/a/b");
}

}  // namespace
}  // namespace stoa::test
