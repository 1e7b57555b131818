#include <fstream>
#include <functional>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "tests/hdfs/fixture.h"

namespace stoa::test {
namespace {

using ::testing::UnorderedElementsAre;

class HdfsFailureTest : public HdfsTest {
 protected:
  void PublishOnAllNodes(absl::string_view path, absl::string_view bytes) {
    STOA_ASSERT_OK(PublishFile(*fs_, path, bytes));
    ASSERT_TRUE(Eventually([&] { return HostsOf(path).size() == 3; }));
  }

  void Damage(absl::string_view path, int data_node) {
    std::fstream replica(ReplicaOf(path, data_node));
    ASSERT_TRUE(replica.seekp(1000) << "damage" << std::flush);
  }

  // `lose` takes the DataNode away.
  void ExpectToWorkAround(int data_node, const std::function<void()>& lose) {
    PublishOnAllNodes("old", "old bytes");
    const auto reader = NewClient();
    EXPECT_EQ(Must(ReadFile(*reader, "old")), "old bytes");
    const auto log = Must(fs_->Create("log", FileUse::kLog));
    STOA_ASSERT_OK(AppendAndSync(*log, "synced"));

    lose();
    auto read = std::async([&] { return ReadFile(*reader, "old"); });
    // A client that knows nothing of the loss finds it out as it connects.
    auto write =
        std::async([&] { return PublishFile(*NewClient(), "new", "bytes"); });
    STOA_EXPECT_ERROR(AppendAndSync(*log, "lost"), kUnavailable,
                      "DataNode " + RealHdfs::DataNodeHost(data_node));
    EXPECT_EQ(Must(read.get()), "old bytes");
    STOA_EXPECT_OK(write.get());

    const auto next = Must(fs_->Create("next", FileUse::kLog));
    STOA_ASSERT_OK(AppendAndSync(*next, "again"));
    EXPECT_THAT(
        HostsOf("next"),
        UnorderedElementsAre(RealHdfs::DataNodeHost((data_node + 1) % 3),
                             RealHdfs::DataNodeHost((data_node + 2) % 3)));
    EXPECT_THAT(Must(ReadFile(*fs_, "log")), testing::StartsWith("synced"));
  }

  // `interrupt` takes the active NameNode away for a while.
  void ExpectToCarryOnThrough(const std::function<void()>& interrupt) {
    config_.block_bytes = 1024;
    const auto fs = NewClient();
    const auto log = Must(fs->Create("log", FileUse::kLog));
    STOA_ASSERT_OK(AppendAndSync(*log, "before"));
    const absl::Time idle_since = absl::Now();
    std::future<void> over = std::async(std::launch::async, interrupt);
    std::vector<std::string> names;
    do {
      names.push_back(absl::StrCat(1000 + names.size()));
      STOA_ASSERT_OK(PublishFile(*fs, names.back(), names.back()));
    } while (over.wait_for(std::chrono::milliseconds(100)) !=
             std::future_status::ready);
    over.get();
    // Only heartbeats keep the log's pipeline open for this long.
    absl::SleepFor(idle_since + 1.1 * kDataNodeTimeout - absl::Now());

    const std::string after = RandomBytes(3000, 1);
    STOA_ASSERT_OK(AppendAndSync(*log, after));
    EXPECT_TRUE(Must(ReadFile(*fs, "log")) == "before" + after);
    for (const auto& name : names) EXPECT_EQ(Must(ReadFile(*fs, name)), name);
    names.emplace_back("log");
    EXPECT_EQ(Must(fs->List("")), names);
  }
};

TEST_F(HdfsFailureTest, ADamagedReplicaIsSkippedAndReported) {
  const std::string bytes = RandomBytes(5000, 1);
  PublishOnAllNodes("file", bytes);
  Damage("file", 0);
  EXPECT_TRUE(Must(ReadFile(*fs_, "file")) == bytes);
  EXPECT_THAT(HostsOf("file"), UnorderedElementsAre(RealHdfs::DataNodeHost(1),
                                                    RealHdfs::DataNodeHost(2)));
  STOA_EXPECT_OK(fs_->Remove("file"));
}

TEST_F(HdfsFailureTest, DamageToEveryReplicaIsDataLoss) {
  PublishOnAllNodes("file", RandomBytes(5000, 1));
  for (const int data_node : {0, 1, 2}) Damage("file", data_node);
  STOA_EXPECT_ERROR(ReadFile(*fs_, "file"), kDataLoss,
                    "fails its checksum at offset 512");
  STOA_EXPECT_OK(fs_->Remove("file"));
}

TEST_F(HdfsFailureTest, AReaderNoticesThatItsFileIsGone) {
  PublishOnAllNodes("file", "first");
  const auto file = Must(fs_->Open("file"));
  STOA_ASSERT_OK(fs_->Remove("file"));
  STOA_ASSERT_OK(PublishFile(*fs_, "file", "other"));
  absl::Status status;
  ASSERT_TRUE(Eventually([&] {
    char byte = 0;
    status = file->ReadAt(0, {&byte, 1});
    return !status.ok() || byte != 'f';
  }));
  STOA_EXPECT_ERROR(status, kNotFound, "another file");
}

TEST_F(HdfsFailureTest, WorksAroundAStoppedDataNode) {
  {
    const absl::Cleanup resume = [] { Hdfs().ResumeDataNode(1); };
    ExpectToWorkAround(1, [] { Hdfs().PauseDataNode(1); });
  }
  EXPECT_TRUE(Eventually([&] { return IsClosed("log"); }));
  EXPECT_THAT(Must(ReadFile(*fs_, "log")), testing::StartsWith("synced"));
  int count = 0;
  EXPECT_TRUE(Eventually([&] {
    const std::string name = absl::StrCat("later", ++count);
    const auto log = Must(fs_->Create(name, FileUse::kLog));
    absl::SleepFor(absl::Milliseconds(200));
    return log->Append("x").ok() && HostsOf(name).size() == 3;
  })) << "the DataNode is still avoided";
}

TEST_F(HdfsFailureTest, FencesAndReadsAroundAStoppedLocalDataNode) {
  PublishOnAllNodes("file", "bytes");
  STOA_ASSERT_OK(fs_->CreateFolder("wal"));
  const auto log = Must(NewClient()->Create("wal/1", FileUse::kLog));
  STOA_ASSERT_OK(AppendAndSync(*log, "one"));
  STOA_ASSERT_OK(AppendAndSync(*log, "two"));
  {
    Hdfs().PauseDataNode(0);
    const absl::Cleanup resume = [] { Hdfs().ResumeDataNode(0); };
    EXPECT_EQ(Must(ReadFile(*fs_, "file")), "bytes");
    STOA_ASSERT_OK(fs_->Fence("wal", "fenced"));
    EXPECT_EQ(Must(ReadFile(*fs_, "fenced/1")), "onetwo");
  }
  STOA_EXPECT_ERROR(log->Append("late"), kUnavailable, "fenced");
}

TEST_F(HdfsFailureTest, WorksAroundAKilledDataNode) {
  const absl::Cleanup restart = [] { Hdfs().StartDataNode(0); };
  ExpectToWorkAround(0, [] { Hdfs().KillDataNode(0); });
}

TEST_F(HdfsFailureTest, ALogRegainsItsReplicasWhenADataNodeIsBack) {
  STOA_ASSERT_OK(fs_->CreateFolder("wal"));
  const auto log = Must(NewClient()->Create("wal/1", FileUse::kLog));
  std::string bytes = "thin";
  {
    Hdfs().PauseDataNode(1);
    const absl::Cleanup resume = [] { Hdfs().ResumeDataNode(1); };
    STOA_ASSERT_OK(AppendAndSync(*log, bytes));
    ASSERT_LT(HostsOf("wal/1").size(), 3);
  }
  absl::Status status;
  EXPECT_TRUE(Eventually([&] {
    absl::SleepFor(absl::Milliseconds(200));
    status = AppendAndSync(*log, "more");
    if (status.ok()) bytes += "more";
    return !status.ok();
  }));
  STOA_EXPECT_ERROR(status, kUnavailable, "too few replicas");
  EXPECT_TRUE(Eventually([&] { return HostsOf("wal/1").size() == 3; }));
  STOA_ASSERT_OK(fs_->Fence("wal", "fenced"));
  EXPECT_EQ(Must(ReadFile(*fs_, "fenced/1")), bytes);
}

TEST_F(HdfsFailureTest, WaitsThroughARestartOfTheNameNode) {
  ExpectToCarryOnThrough([] { Hdfs().RestartNameNode(); });
}

TEST_F(HdfsFailureTest, FollowsAFailover) {
  ExpectToCarryOnThrough([] {
    Hdfs().FailOver(RealHdfs::OldActive::kDemoted);
    Hdfs().FailOver(RealHdfs::OldActive::kKilled);
  });
}

}  // namespace
}  // namespace stoa::test
