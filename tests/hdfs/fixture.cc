#include "tests/hdfs/fixture.h"

#include <random>

#include "db/fs/hdfs/hdfs_file_system.h"
#include "db/fs/path.h"
#include "stoa/bytes.h"

namespace stoa::test {

namespace wire = hdfs::wire;

RealHdfs& Hdfs() {
  static RealHdfs hdfs({.standby_namenode = true,
                        .settings = {{"dfs.block.access.token.enable", "true"},
                                     {"dfs.ls.limit", "10"}}});
  return hdfs;
}

std::string NewRoot() {
  static int count = 0;
  return absl::StrCat("/test", ++count);
}

std::string RandomBytes(size_t count, int seed) {
  std::mt19937_64 random(seed);
  std::string bytes;
  while (bytes.size() < count) bytes += EncodeInt64(random());
  bytes.resize(count);
  return bytes;
}

HdfsTest::HdfsTest()
    : config_(Must(
          hdfs::LoadConfig(Hdfs().url() + NewRoot(), Hdfs().conf_folder()))) {
  STOA_EXPECT_OK(fs_->CreateFolder(""));
}

std::shared_ptr<FileSystem> HdfsTest::NewClient() {
  return Must(hdfs::Connect(config_));
}

std::string HdfsTest::FullPath(absl::string_view path) const {
  return JoinPath(config_.root, path);
}

wire::Layout HdfsTest::LayoutOf(absl::string_view path) {
  wire::LayoutRequest request;
  request.set_path(FullPath(path));
  request.set_offset(0);
  request.set_size(INT64_MAX);
  return Must(name_node_.Call<wire::LayoutReply>("getBlockLocations", request))
      .layout();
}

bool HdfsTest::IsClosed(absl::string_view path) {
  wire::PathRequest request;
  request.set_path(FullPath(path));
  return Must(name_node_.Call<wire::YesOrNo>("isFileClosed", request)).yes();
}

std::vector<std::string> HdfsTest::HostsOf(absl::string_view path) {
  const wire::Layout layout = LayoutOf(path);
  std::vector<std::string> hosts;
  for (const wire::DataNode& node : layout.last_block().nodes()) {
    hosts.push_back(node.id().ip());
  }
  return hosts;
}

std::filesystem::path HdfsTest::ReplicaOf(absl::string_view path,
                                          int data_node) {
  const std::string name =
      absl::StrCat("blk_", LayoutOf(path).last_block().block().id());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           Hdfs().DataNodeFolder(data_node))) {
    if (entry.path().filename() == name) return entry.path();
  }
  return {};
}

absl::Status AppendAndSync(WritableFile& file, absl::string_view bytes) {
  STOA_RETURN_IF_ERROR(file.Append(bytes));
  return file.Sync();
}

}  // namespace stoa::test
