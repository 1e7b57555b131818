#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class DiskFaultTest : public DatabaseTest {
 protected:
  DiskFaultTest() {
    Create();
    Apply(Put("flushed"));
    Flush();
    Apply(Put("logged"));
  }

  // Writes until one is plainly refused. Those before it may have met the fault
  // in mid-write, and then say that their outcome is unknown.
  absl::Status WriteUntilRefused() {
    for (int i = 0; i < 1000; ++i) {
      absl::Status status = table().Apply(Put(Key(i), Noise(10'000, i)),
                                          {.timeout = absl::Seconds(1)});
      if (status.ok()) acknowledged_.push_back(Key(i));
      if (status.ok() || absl::IsDeadlineExceeded(status)) continue;
      refused_ = Key(i);
      return status;
    }
    return absl::OkStatus();
  }

  void ExpectNothingLost() {
    for (const std::string& row : acknowledged_) {
      EXPECT_TRUE(Must(table().Exists(row))) << row;
    }
    EXPECT_FALSE(Must(table().Exists(refused_)));
  }

  void ExpectRecovery() {
    ASSERT_TRUE(Eventually([&] { return table().Apply(Put("after")).ok(); }));
    acknowledged_.emplace_back("after");
    AtEveryStage([&] { ExpectNothingLost(); });
  }

  Strings acknowledged_ = {"flushed", "logged"};
  std::string refused_ = "none";
};

TEST_F(DiskFaultTest, AFullDiskRefusesWritesKeepsReadsUpAndClears) {
  disk_->SetCapacity(disk_->used_bytes() + 50'000);
  STOA_EXPECT_ERROR(WriteUntilRefused(), kResourceExhausted, "space");
  ExpectNothingLost();
  EXPECT_THAT(Keys(), testing::IsSupersetOf(acknowledged_));
  disk_->SetCapacity(std::nullopt);
  ExpectRecovery();
}

TEST_F(DiskFaultTest, DroppingATableFreesAFullDisk) {
  STOA_ASSERT_OK(admin().CreateTable({"big", {{"f"}}}));
  STOA_ASSERT_OK(
      Must(db().OpenTable("big")).Apply(Put("r", Noise(1 << 20, 1))));
  STOA_ASSERT_OK(admin().Flush("big"));
  disk_->SetCapacity(disk_->used_bytes());
  STOA_EXPECT_ERROR(WriteUntilRefused(), kResourceExhausted, "space");
  STOA_ASSERT_OK(admin().DropTable("big"));
  ExpectRecovery();
}

TEST_F(DiskFaultTest, ADatabaseStartsAndReadsOnAFullDisk) {
  STOA_ASSERT_OK(Stop());
  disk_->SetCapacity(disk_->used_bytes());
  ExpectNothingLost();
  STOA_EXPECT_ERROR(WriteUntilRefused(), kResourceExhausted, "space");
  disk_->SetCapacity(std::nullopt);
  ExpectRecovery();
}

TEST_F(DiskFaultTest, IoErrorsRefuseWritesKeepReadsUpAndClear) {
  disk_->Inject({});
  STOA_EXPECT_ERROR(WriteUntilRefused(), kUnavailable, "error");
  ExpectNothingLost();
  disk_->ClearFaults();
  ExpectRecovery();
}

TEST_F(DiskFaultTest, OneFailedSyncCountsAnIncrementOnce) {
  disk_->Inject({.operation = DiskOperation::kSync, .once = true});
  EXPECT_EQ(Must(table().Increment("r", "f", "n", 1)), 1);
  AtEveryStage([&] { EXPECT_EQ(Counter("r", "n"), 1); });
}

TEST_F(DiskFaultTest, AFailedFlushLosesNothingWhenTheRegionCloses) {
  disk_->Inject({.path_part = ".hfile"});
  STOA_EXPECT_ERROR(admin().Flush("t"), kUnavailable, ".hfile");
  Apply(Put("later"));
  acknowledged_.emplace_back("later");
  ExpectNothingLost();
  STOA_EXPECT_ERROR(Stop(), kUnavailable, ".hfile");
  disk_->ClearFaults();
  ExpectRecovery();
}

TEST_F(DiskFaultTest, AFailedFlushLosesNothingWhenTheTableIsDisabled) {
  disk_->Inject({.path_part = ".hfile"});
  EXPECT_FALSE(admin().DisableTable("t").ok());
  disk_->ClearFaults();
  STOA_ASSERT_OK(admin().EnableTable("t"));
  ExpectRecovery();
}

TEST_F(DiskFaultTest, AFailedReadIsAnErrorAndPasses) {
  Restart();
  disk_->Inject({.operation = DiskOperation::kRead, .path_part = ".hfile"});
  STOA_EXPECT_ERROR(table().Get("flushed"), kUnavailable, ".hfile");
  disk_->ClearFaults();
  ExpectNothingLost();
}

using DamageTest = DatabaseTest;

TEST_F(DamageTest, ADamagedBlockIsNamedAndSparesTheOthers) {
  Create({{.name = "f", .block_bytes = 1024}});
  for (int i = 0; i < 50; ++i) Apply(Put(Key(i), Noise(2000, i)));
  Flush();
  const std::string file = FilesOnDisk(".hfile").at(0);
  STOA_ASSERT_OK(Stop());
  STOA_ASSERT_OK(disk_->DamageByte(file, 50'000));

  const auto check = [&] {
    int damaged = 0;
    for (int i = 0; i < 50; ++i) {
      const auto row = table().Get(Key(i));
      if (row.ok()) {
        EXPECT_TRUE(row->value().Value("f", "q") == Noise(2000, i));
        continue;
      }
      STOA_EXPECT_ERROR(row, kDataLoss, file);
      STOA_EXPECT_ERROR(row, kDataLoss, "offset");
      ++damaged;
    }
    EXPECT_GE(damaged, 1);
    EXPECT_LE(damaged, 3);
  };
  check();
  absl::Status last;
  for (const absl::StatusOr<Row>& row : table().Scan()) last = row.status();
  STOA_EXPECT_ERROR(last, kDataLoss, file);
  // A compaction must not turn the damage into missing rows.
  STOA_EXPECT_ERROR(admin().Compact("t", Compaction::kMajor), kDataLoss, file);
  check();
}

TEST_F(DamageTest, ARegionThatCannotOpenSaysWhyAndSparesTheOthers) {
  Create({{"f"}}, {"m"});
  Apply(Put("a"));
  Apply(Put("z"));
  Flush();
  const std::string file = FilesOnDisk(".hfile").at(0);
  STOA_ASSERT_OK(Stop());
  STOA_ASSERT_OK(
      disk_->DamageByte(file, Must(disk_->Mount()->Open(file))->size() - 1));
  STOA_EXPECT_ERROR(table().Get("a"), kDataLoss, file);
  EXPECT_EQ(Read("z"), "f:q=v");
}

using StrayFileTest = DatabaseTest;

TEST_F(StrayFileTest, WhatAFailedCompactionCouldNotRemoveGoesLater) {
  Create();
  Apply(Put("a"));
  Compact();
  ASSERT_TRUE(Eventually([&] { return FilesOnDisk(".hfile").size() == 1; }));
  for (const auto operation : {DiskOperation::kSync, DiskOperation::kRemove}) {
    disk_->Inject({.operation = operation, .path_part = ".hfile"});
  }
  STOA_EXPECT_ERROR(admin().Compact("t", Compaction::kMajor), kUnavailable,
                    ".hfile");
  EXPECT_EQ(FilesOnDisk(".hfile").size(), 2);
  disk_->ClearFaults();
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(".hfile").size() == 1; }));
}

}  // namespace
}  // namespace stoa::test
