#include <atomic>
#include <thread>

#include "tests/hdfs/fixture.h"

namespace stoa::test {
namespace {

// Appends to a new log until that fails.
class BusyWriter {
 public:
  BusyWriter(FileSystem& fs, absl::string_view path)
      : log_(Must(fs.Create(path, FileUse::kLog))), thread_([this] {
          for (int seed = 0; failure_.ok(); ++seed) {
            const std::string record = RandomBytes(700, seed);
            failure_ = AppendAndSync(*log_, record);
            if (failure_.ok()) synced_ += record;
            ++tries_;
          }
        }) {}

  int tries() const { return tries_; }

  void ExpectStoppedWithAllIn(absl::string_view recovered) {
    thread_.join();
    STOA_EXPECT_ERROR(failure_, kUnavailable, "fenced");
    EXPECT_TRUE(recovered.substr(0, synced_.size()) == synced_)
        << recovered.size() << " bytes of " << synced_.size();
  }

 private:
  const std::unique_ptr<WritableFile> log_;
  std::string synced_;
  absl::Status failure_;
  std::atomic<int> tries_ = 0;
  std::jthread thread_;
};

TEST_F(HdfsTest, TwoFencesAtOnceStopBusyWritersAndLoseNothing) {
  STOA_ASSERT_OK(fs_->CreateFolder("wal/data"));
  STOA_ASSERT_OK(fs_->CreateFolder("wal/meta"));
  BusyWriter steady(*NewClient(), "wal/data/1");
  // This one is mostly between two blocks.
  config_.block_bytes = 1024;
  BusyWriter hopping(*NewClient(), "wal/meta/1");
  EXPECT_TRUE(
      Eventually([&] { return steady.tries() > 5 && hopping.tries() > 5; }));

  const std::jthread rival(
      [&] { STOA_EXPECT_OK(NewClient()->Fence("wal", "fenced")); });
  STOA_EXPECT_OK(fs_->Fence("wal", "fenced"));
  const std::string data = Must(ReadFile(*fs_, "fenced/data/1"));
  const std::string meta = Must(ReadFile(*fs_, "fenced/meta/1"));
  steady.ExpectStoppedWithAllIn(data);
  hopping.ExpectStoppedWithAllIn(meta);
}

TEST_F(HdfsTest, AFenceFinishesOneThatOnlyRenamed) {
  STOA_ASSERT_OK(fs_->CreateFolder("wal"));
  const auto writer = NewClient();
  const auto log = Must(writer->Create("wal/1", FileUse::kLog));
  const auto empty = Must(writer->Create("wal/2", FileUse::kLog));
  STOA_ASSERT_OK(AppendAndSync(*log, "one"));
  STOA_ASSERT_OK(fs_->Rename("wal", "fenced"));
  STOA_ASSERT_OK(AppendAndSync(*log, "two"));

  STOA_ASSERT_OK(fs_->Fence("wal", "fenced"));
  EXPECT_EQ(LayoutOf("fenced/1").size(), 6);
  STOA_EXPECT_ERROR(log->Append("late"), kUnavailable, "fenced");
  STOA_EXPECT_ERROR(empty->Append("late"), kUnavailable, "fenced");

  // The writer holds none of this against the DataNodes.
  const auto next = Must(writer->Create("next", FileUse::kLog));
  STOA_ASSERT_OK(next->Append("x"));
  EXPECT_EQ(HostsOf("next").size(), 3);
}

}  // namespace
}  // namespace stoa::test
