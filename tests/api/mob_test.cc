#include <future>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

constexpr int kValueBytes = 200'000;

class MobTest : public DatabaseTest {
 protected:
  // Writes so many MOB files, of two rows each.
  void Fill(int files) {
    Create({{.name = "f", .mob = true}});
    for (int i = 0; i < files * 2; ++i) {
      Apply(Put(Key(i), Noise(kValueBytes, i)));
      if (i % 2 == 1) Flush();
    }
  }

  void ExpectValues(int first, int end) {
    for (int i = first; i < end; ++i) {
      ASSERT_TRUE(Read(Key(i)) == "f:q=" + Noise(kValueBytes, i)) << i;
    }
    EXPECT_EQ(Cells().size(), end - first);
  }

  void SetMob(bool mob) {
    STOA_ASSERT_OK(admin().AlterTable(
        "t", {.replace_families = {{.name = "f", .mob = mob}}}));
  }

  int64_t DiskChanges() {
    using enum DiskOperation;
    int64_t changes = 0;
    for (const DiskOperation operation :
         {kCreate, kAppend, kSync, kSyncFolder, kRename, kRemove}) {
      changes += disk_->count(operation);
    }
    return changes;
  }

  // Runs a compaction that merges MOB files once for each change that it makes
  // to the disk, with an I/O error or a power cut at that change.
  void SabotageEachStep(bool cuts_power) {
    Fill(2);
    const int64_t before = DiskChanges();
    Compact();
    ASSERT_TRUE(Eventually([&] { return FilesOnDisk(".mob").size() == 1; }));
    const int64_t steps = DiskChanges() - before;
    for (int step = 0; step < steps; ++step) {
      SCOPED_TRACE(step);
      ReplaceDisk(step);
      Fill(2);
      if (cuts_power) {
        disk_->CutPowerAfter(step);
      } else {
        disk_->Inject({.after = step, .once = true});
      }
      admin().Compact("t", Compaction::kMajor).IgnoreError();
      disk_->ClearFaults();
      if (!cuts_power) ExpectValues(0, 4);
      CutPowerAndRestart();
      ExpectValues(0, 4);
      Compact();
      ASSERT_TRUE(Eventually([&] { return FilesOnDisk(".mob").size() == 1; }));
      ExpectValues(0, 4);
    }
  }
};

TEST_F(MobTest, OnlyValuesOverTheThresholdGoToMobFiles) {
  Create({{.name = "f", .mob = true, .mob_threshold_bytes = 1000}});
  Apply(Put("at", Noise(1000, 1)));
  Flush();
  EXPECT_EQ(Store().mob_files, 0);
  Apply(Put("over", Noise(1001, 2)));
  Flush();
  EXPECT_EQ(Store().mob_files, 1);
}

TEST_F(MobTest, EveryOperationSeesTheValueAndNotItsReference) {
  Fill(1);
  const std::string value = Noise(kValueBytes, 0);
  Apply(RowMutation(Key(0)).IfEquals("f", "q", value).Append("f", "q", "!"));
  AtEveryStage([&] {
    EXPECT_TRUE(Cells({.reverse = true, .raw = true}).back() ==
                absl::StrCat(Key(0), "/f:q=", value, "!"));
  });
}

TEST_F(MobTest, OrdinaryCompactionDoesNotRewriteMobFiles) {
  options_.tuning.small_mob_file_bytes = kValueBytes;
  Fill(5);
  const Strings files = FilesOnDisk(".mob");
  EXPECT_EQ(files.size(), 5);
  Compact(Compaction::kMinor);
  Compact();
  EXPECT_EQ(Store().files, 1);
  EXPECT_LT(Store().file_bytes, kValueBytes);
  EXPECT_EQ(FilesOnDisk(".mob"), files);
  ExpectValues(0, 10);
}

TEST_F(MobTest, ManySmallFilesAreMergedUnasked) {
  Fill(20);
  EXPECT_TRUE(Eventually([&] { return Store().mob_files < 16; }));
  ExpectValues(0, 40);
}

TEST_F(MobTest, SpaceComesBackAfterDeletes) {
  options_.tuning.small_mob_file_bytes = 1;
  Create({{.name = "f", .mob = true}});
  for (int i = 0; i < 10; ++i) Apply(Put(Key(i), Noise(kValueBytes, i)));
  Flush();
  Apply(RowMutation(Key(0)).DeleteRow());
  Compact();
  EXPECT_LT(Store().mob_file_bytes, 10 * kValueBytes);
  for (int i = 1; i < 9; ++i) Apply(RowMutation(Key(i)).DeleteRow());
  Compact();
  EXPECT_TRUE(
      Eventually([&] { return Store().mob_file_bytes < 2 * kValueBytes; }));
  ExpectValues(9, 10);
  Apply(RowMutation(Key(9)).DeleteRow());
  Compact();
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(".mob").empty(); }));
}

TEST_F(MobTest, SwitchingMobOffOrOnChangesNoAnswer) {
  Fill(1);
  SetMob(false);
  AtEveryStage([&] { ExpectValues(0, 2); });
  SetMob(true);
  AtEveryStage([&] { ExpectValues(0, 2); });
}

TEST_F(MobTest, ACompactionMayFailAtAnyStep) {
  SabotageEachStep(/*cuts_power=*/false);
}

TEST_F(MobTest, ACompactionMayLosePowerAtAnyStep) {
  SabotageEachStep(/*cuts_power=*/true);
}

TEST_F(MobTest, ACompactionMayStallWhileFilesAreCollected) {
  Fill(2);
  STOA_ASSERT_OK(admin().CreateTable({"junk", {{"f"}}}));
  STOA_ASSERT_OK(Must(db().OpenTable("junk")).Apply(Put("r")));
  STOA_ASSERT_OK(admin().Flush("junk"));
  const TableStatus junk = Must(admin().DescribeTable("junk"));

  disk_->HoldSyncs(".mob");
  auto compaction = std::async(std::launch::async, [&] { Compact(); });
  EXPECT_TRUE(Eventually([&] { return disk_->waiting_syncs() > 0; }));
  STOA_EXPECT_OK(admin().DropTable("junk"));
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(junk, "").empty(); }));
  ExpectValues(0, 4);
  disk_->ReleaseSyncs();
  compaction.get();
  AtEveryStage([&] { ExpectValues(0, 4); });
}

}  // namespace
}  // namespace stoa::test
