#include <algorithm>
#include <fstream>
#include <random>
#include <thread>

#include "absl/strings/str_format.h"
#include "db/fs/hdfs/data_nodes.h"
#include "db/fs/open_file_system.h"
#include "tests/fs/file_system_contract.h"
#include "tests/hdfs/fixture.h"

namespace stoa::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;

std::shared_ptr<FileSystem> NewHdfs(const std::string& /*folder*/) {
  auto fs =
      Must(OpenFileSystem(Hdfs().url() + NewRoot(), {Hdfs().conf_folder()}));
  STOA_EXPECT_OK(fs->CreateFolder(""));
  return fs;
}

INSTANTIATE_TEST_SUITE_P(Hdfs, FileSystemTest, testing::Values(&NewHdfs));

int64_t OpenDescriptors() {
  return std::ranges::distance(
      std::filesystem::directory_iterator("/proc/self/fd"));
}

TEST_F(HdfsTest, FilesSpanBlocks) {
  constexpr int kBlockBytes = 256 << 10;
  config_.block_bytes = kBlockBytes;
  config_.use_data_node_host_names = true;
  const auto fs = NewClient();
  std::mt19937 random(1);
  for (const FileUse use : {FileUse::kBulk, FileUse::kLog}) {
    for (const size_t size : {2 * kBlockBytes, 3 * kBlockBytes + 7}) {
      const std::string name = absl::StrCat(static_cast<int>(use), "-", size);
      const std::string bytes = RandomBytes(size, 1);
      const auto file = Must(fs->Create(name, use));
      for (size_t at = 0, step = 0; at < size; at += step) {
        step = random() % (1 << (random() % 19));
        STOA_ASSERT_OK(file->Append(bytes.substr(at, step)));
      }
      STOA_ASSERT_OK(file->Sync());
      EXPECT_TRUE(Must(ReadFile(*fs_, name)) == bytes) << name;
      EXPECT_EQ(LayoutOf(name).blocks_size(), size == 2 * kBlockBytes ? 2 : 4);
    }
  }
}

TEST_F(HdfsTest, ThreadsReadAnyRangeAtOnce) {
  config_.block_bytes = 10 << 20;
  const std::string bytes = RandomBytes(12 << 20, 2);
  STOA_ASSERT_OK(PublishFile(*NewClient(), "file", bytes));
  const auto file = Must(fs_->Open("file"));
  const auto read = [&](int seed) {
    std::mt19937 random(seed);
    for (int step = 0; step < 100; ++step) {
      std::string out(random() % (1 << (random() % 21)), '\0');
      const size_t offset = random() % (bytes.size() - out.size() + 1);
      STOA_ASSERT_OK(file->ReadAt(offset, absl::MakeSpan(out)));
      ASSERT_EQ(bytes.compare(offset, out.size(), out), 0) << offset;
    }
  };
  const std::jthread readers[] = {std::jthread(read, 1), std::jthread(read, 2),
                                  std::jthread(read, 3), std::jthread(read, 4)};
}

TEST_F(HdfsTest, OpenFilesHoldNoDescriptors) {
  STOA_ASSERT_OK(PublishFile(*fs_, "file", "x"));
  const int64_t before = OpenDescriptors();
  std::vector<std::unique_ptr<ReadableFile>> files(200);
  for (auto& file : files) {
    file = Must(fs_->Open("file"));
    char byte = 0;
    STOA_ASSERT_OK(file->ReadAt(0, {&byte, 1}));
  }
  EXPECT_LT(OpenDescriptors(), before + 5);
}

TEST_F(HdfsTest, ListsMoreThanOnePage) {
  std::vector<std::string> names = {"\xC3\xA9"};
  for (int i = 0; i < 25; ++i) names.push_back(absl::StrFormat("%04d", i));
  for (const std::string& name : names) STOA_ASSERT_OK(fs_->CreateFolder(name));
  std::ranges::sort(names);
  EXPECT_EQ(Must(fs_->List("")), names);
}

TEST_F(HdfsTest, TheUrlCanListTheNameNodes) {
  const auto fs = Must(OpenFileSystem(
      absl::StrCat("hdfs://", config_.name_nodes[1].ToString(), ",",
                   config_.name_nodes[0].ToString(), config_.root)));
  STOA_ASSERT_OK(PublishFile(*fs, "file", "x"));
  EXPECT_EQ(Must(ReadFile(*fs_, "file")), "x");
}

TEST_F(HdfsTest, TheFirstReplicaIsLocal) {
  config_.replicas = 1;
  const auto fs = NewClient();
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
    STOA_ASSERT_OK(PublishFile(*fs, name, name));
    EXPECT_THAT(HostsOf(name), ElementsAre(RealHdfs::DataNodeHost(0)));
  }
}

TEST_F(HdfsTest, LocalReplicasAreReadFirst) {
  hdfs::wire::LocatedBlock block;
  // Only ranked, never contacted.
  for (const char* ip : {"elsewhere-1", "127.0.0.1", "elsewhere-2"}) {
    block.add_nodes()->mutable_id()->set_ip(ip);
  }
  EXPECT_THAT(hdfs::DataNodes(config_).BestFirst(block), ElementsAre(1, 0, 2));
}

TEST_F(HdfsTest, FilesArePrivateToTheirOwner) {
  STOA_ASSERT_OK(fs_->CreateFolder("a/b"));
  STOA_ASSERT_OK(PublishFile(*fs_, "a/b/file", "x"));
  const std::string listing = Hdfs().FsShell({"-ls", "-R", config_.root}).out;
  EXPECT_THAT(listing, ContainsRegex("^drwx------ [^\n]*/a\n"
                                     "drwx------ [^\n]*/a/b\n"
                                     "-rw------- +3 [^\n]*/a/b/file\n$"));
  config_.user = "stranger";
  STOA_EXPECT_ERROR(NewClient()->Open("a/b/file"), kPermissionDenied,
                    "user=stranger");
}

TEST_F(HdfsTest, HadoopReadsOurFilesAndWeReadIts) {
  config_.block_bytes = 64 << 10;
  const auto fs = NewClient();
  const std::string bytes = RandomBytes(200'001, 3);
  STOA_ASSERT_OK(PublishFile(*fs, "bulk", bytes));
  const auto log = Must(fs->Create("log", FileUse::kLog));
  STOA_ASSERT_OK(AppendAndSync(*log, "still "));
  STOA_ASSERT_OK(AppendAndSync(*log, "open"));
  EXPECT_TRUE(Hdfs().FsShell({"-cat", FullPath("bulk"), FullPath("log")}).out ==
              bytes + "still open");

  const TempFolder folder;
  std::ofstream(folder / "theirs") << bytes;
  const apps::Finished put = Hdfs().FsShell(
      {"-Ddfs.checksum.type=CRC32", "-Ddfs.bytes-per-checksum=4096",
       "-Ddfs.blocksize=65536", "-put", folder / "theirs", config_.root});
  ASSERT_EQ(put.exit_code, 0) << put.err;
  EXPECT_TRUE(Must(ReadFile(*fs, "theirs")) == bytes);
}

TEST_F(HdfsTest, AFullQuotaIsAFullDisk) {
  const apps::Finished set =
      Hdfs().RunTool("dfsadmin", {"-setSpaceQuota", "1m", config_.root});
  ASSERT_EQ(set.exit_code, 0) << set.err;
  STOA_EXPECT_ERROR(PublishFile(*fs_, "file", "x"), kResourceExhausted,
                    "quota");
  EXPECT_THAT(Must(fs_->List("")), ElementsAre());
}

TEST_F(HdfsTest, SoAreDataNodesWithoutRoomForABlock) {
  config_.block_bytes = int64_t{1} << 47;
  config_.block_patience = absl::Milliseconds(100);
  STOA_EXPECT_ERROR(PublishFile(*NewClient(), "file", "x"), kResourceExhausted,
                    "no DataNode has room");
}

TEST_F(HdfsTest, FilesInAnErasureCodedFolderAreReplicated) {
  // The policy's name goes where this message has the client's.
  hdfs::wire::PathRequest request;
  request.set_path(config_.root);
  request.set_client("RS-6-3-1024k");
  STOA_ASSERT_OK(name_node_.Call("setErasureCodingPolicy", request));
  STOA_ASSERT_OK(PublishFile(*fs_, "file", "x"));
  EXPECT_EQ(Must(ReadFile(*fs_, "file")), "x");
}

TEST_F(HdfsTest, DestructionClosesAFile) {
  for (const FileUse use : {FileUse::kBulk, FileUse::kLog}) {
    STOA_ASSERT_OK(Must(fs_->Create("file", use))->Append("bytes"));
    EXPECT_TRUE(Eventually([&] { return IsClosed("file"); }));
    EXPECT_EQ(LayoutOf("file").size(), 5);
    STOA_ASSERT_OK(fs_->Remove("file"));
  }
}

}  // namespace
}  // namespace stoa::test
