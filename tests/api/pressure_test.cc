// What writers and compactions do when the engine falls behind.

#include <future>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

constexpr int kValueBytes = 100'000;

class PressureTest : public DatabaseTest {
 protected:
  // Writes new rows until one is held back for `cause`. False if none is.
  bool WriteUntilHeldBack(absl::string_view cause, int most_rows) {
    for (; rows_ < most_rows; ++rows_) {
      const absl::Status status =
          table().Apply(Put(Key(rows_), Noise(kValueBytes, rows_)),
                        {.timeout = absl::Milliseconds(200)});
      if (absl::StrContains(status.message(), cause)) return true;
    }
    return false;
  }

  void WriteFiles(int files, int rows_each) {
    for (int file = 0; file < files; ++file) {
      for (int i = 0; i < rows_each; ++i, ++rows_) {
        Apply(Put(Key(rows_), Noise(kValueBytes, rows_)));
      }
      Flush();
    }
  }

  // Expects a patient writer to get through once `relieve` has run.
  void ExpectRelief(absl::FunctionRef<void()> relieve) {
    EXPECT_TRUE(Must(table().Exists(Key(0))));
    auto patient = std::async(
        std::launch::async, [t = table()] { return t.Apply(Put("patient")); });
    relieve();
    STOA_EXPECT_OK(patient.get());
    EXPECT_EQ(Read("patient"), "f:q=v");
  }

  int rows_ = 0;
};

TEST_F(PressureTest, WritersWaitWhileFlushesAreStuck) {
  options_.memory_bytes = 16 << 20;
  Create();
  disk_->HoldSyncs(".hfile");
  EXPECT_TRUE(WriteUntilHeldBack(
      "MemStores are full",
      static_cast<int>(options_.memory_bytes / kValueBytes)));
  ExpectRelief([&] { disk_->ReleaseSyncs(); });
}

TEST_F(PressureTest, WritersLearnWhyFlushesFail) {
  options_.memory_bytes = 16 << 20;
  Create();
  disk_->Inject({.path_part = ".hfile"});
  EXPECT_TRUE(WriteUntilHeldBack(
      "cannot flush", static_cast<int>(options_.memory_bytes / kValueBytes)));
  ExpectRelief([&] { disk_->ClearFaults(); });
}

TEST_F(PressureTest, WritersWaitWhileAStoreHasTooManyFiles) {
  options_.tuning.min_compaction_files = 100;
  options_.tuning.blocking_files = 2;
  Create();
  WriteFiles(4, 1);
  EXPECT_TRUE(Eventually(
      [&] { return WriteUntilHeldBack("too many files", rows_ + 1); }));
  ExpectRelief([&] { Compact(); });
}

TEST_F(PressureTest, ABlockingStoreGoesFirst) {
  options_.tuning.min_compaction_files = 100;
  Create({{"f"}}, {Key(1), Key(2), Key(3), Key(4)});
  for (int file = 0; file < 6; ++file) {
    for (int i = file < 4 ? 0 : 4; i <= 4; ++i) Apply(Put(Key(i)));
    Flush();
  }
  TableStatus last_region = Must(admin().DescribeTable("t"));
  last_region.regions = {last_region.regions.back()};
  STOA_ASSERT_OK(Stop());

  // Every region is now due, and no compaction can end to make way for another.
  options_.tuning.min_compaction_files = 4;
  options_.tuning.blocking_files = 6;
  disk_->HoldSyncs(".hfile");
  db();
  EXPECT_TRUE(Eventually(
      [&] { return FilesOnDisk(last_region, ".hfile").size() > 6; }));
  disk_->ReleaseSyncs();
}

TEST_F(PressureTest, ASlowFlushBringsOnNoOther) {
  Create();
  Apply(Put("before"));
  disk_->HoldSyncs(".hfile");
  auto flushed = std::async(std::launch::async, [&] { Flush(); });
  EXPECT_TRUE(Eventually([&] { return disk_->waiting_syncs() > 0; }));
  Apply(Put("during"));
  // Long enough for several rounds of maintenance, here and below.
  const absl::Duration rounds = 10 * options_.tuning.maintenance_period;
  absl::SleepFor(rounds);
  disk_->ReleaseSyncs();
  flushed.get();
  absl::SleepFor(rounds);
  EXPECT_EQ(Store().files, 1);
}

// At this rate, a compaction that was throttled would never end.
TEST_F(PressureTest, ABlockingStoreIsCompactedUnthrottled) {
  options_.tuning.compaction_bytes_per_second = 1;
  options_.tuning.blocking_files = options_.tuning.min_compaction_files;
  Create();
  WriteFiles(options_.tuning.blocking_files, 10);
  EXPECT_TRUE(Eventually([&] { return Store().files == 1; }));
}

// A busy machine only makes it slower.
TEST_F(PressureTest, OtherCompactionsKeepToTheirRate) {
  options_.tuning.compaction_bytes_per_second = 4'000'000;
  Create();
  WriteFiles(options_.tuning.min_compaction_files - 1, 10);
  const absl::Duration start = Uptime();
  WriteFiles(1, 10);
  EXPECT_TRUE(Eventually([&] { return Store().files == 1; }));
  EXPECT_GT(Uptime() - start, absl::Milliseconds(500));
}

}  // namespace
}  // namespace stoa::test
