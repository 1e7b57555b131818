#include "db/fs/simulated_file_system.h"

#include <gmock/gmock.h>

#include <functional>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::StartsWith;

// "name=contents " for each file in the root but drafts, with '_' for a zero.
std::string Describe(FileSystem& fs) {
  std::string text;
  for (const std::string& name : Must(fs.List(""))) {
    if (name.ends_with(".tmp")) continue;
    absl::StrAppend(&text, name, "=", Must(ReadFile(fs, name)), " ");
  }
  std::replace(text.begin(), text.end(), '\0', '_');
  return text;
}

// All that a power cut after `work` leaves, over many seeds.
std::set<std::string> Outcomes(
    const std::function<void(SimulatedDisk&, FileSystem&)>& work) {
  std::set<std::string> outcomes;
  for (int seed = 0; seed < 2000; ++seed) {
    SimulatedDisk disk(seed);
    work(disk, *disk.Mount());
    disk.CutPower();
    outcomes.insert(Describe(*disk.Mount()));
  }
  return outcomes;
}

TEST(SimulatedDiskTest, UnsyncedBytesAreKeptDroppedOrTorn) {
  const auto outcomes = Outcomes([](SimulatedDisk&, FileSystem& fs) {
    const auto file = Must(fs.Create("f", FileUse::kBulk));
    STOA_EXPECT_OK(fs.SyncFolder(""));
    STOA_EXPECT_OK(file->Append("safe"));
    STOA_EXPECT_OK(file->Sync());
    STOA_EXPECT_OK(file->Append("1234later"));
  });
  EXPECT_THAT(outcomes,
              AllOf(Each(StartsWith("f=safe")), Contains("f=safe "),
                    Contains("f=safe12 "), Contains("f=safe1234later "),
                    Contains("f=safe____later ")));
}

TEST(SimulatedDiskTest, UnsyncedFolderChangesAreUndoneEachByItself) {
  const auto change = [](SimulatedDisk&, FileSystem& fs) {
    STOA_EXPECT_OK(PublishFile(fs, "a", "1"));
    STOA_EXPECT_OK(fs.Rename("a", "b"));
    STOA_EXPECT_OK(fs.Create("c", FileUse::kBulk));
  };
  EXPECT_THAT(Outcomes(change),
              ElementsAre("a=1 ", "a=1 c= ", "b=1 ", "b=1 c= "));
  EXPECT_THAT(Outcomes([&](SimulatedDisk& disk, FileSystem& fs) {
                change(disk, fs);
                STOA_EXPECT_OK(fs.SyncFolder(""));
                STOA_EXPECT_OK(fs.Remove("c"));
              }),
              ElementsAre("b=1 ", "b=1 c= "));
}

TEST(SimulatedDiskTest, APublishedFileIsWholeOrAbsentWhereverTheCutFalls) {
  int run = 0;
  EXPECT_THAT(Outcomes([&](SimulatedDisk& disk, FileSystem& fs) {
                const int changes = run++ % 6;
                disk.CutPowerAfter(changes);
                EXPECT_EQ(PublishFile(fs, "f", "whole").ok(), changes == 5);
              }),
              ElementsAre("", "f=whole "));
}

TEST(SimulatedDiskTest, AKillLosesNothingButEndsTheOldUser) {
  SimulatedDisk disk;
  const auto fs = disk.Mount();
  const auto writer = Must(fs->Create("f", FileUse::kLog));
  STOA_ASSERT_OK(writer->Append("unsynced"));
  const auto reader = Must(fs->Open("f"));
  disk.KillProcess();

  STOA_EXPECT_ERROR(writer->Append("more"), kUnavailable, "f");
  STOA_EXPECT_ERROR(writer->Sync(), kUnavailable, "f");
  STOA_EXPECT_ERROR(reader->ReadAt(0, {}), kUnavailable, "f");
  STOA_EXPECT_ERROR(fs->Remove("f"), kUnavailable, "f");
  EXPECT_EQ(Describe(*disk.Mount()), "f=unsynced ");
}

TEST(SimulatedDiskTest, AFailedSyncLosesTheDirtyBytes) {
  SimulatedDisk disk;
  const auto file = Must(disk.Mount()->Create("f", FileUse::kLog));
  disk.Inject({.operation = DiskOperation::kSync, .after = 1, .once = true});
  STOA_ASSERT_OK(file->Append("kept"));
  STOA_ASSERT_OK(file->Sync());
  STOA_ASSERT_OK(file->Append("lost"));
  STOA_EXPECT_ERROR(file->Sync(), kUnavailable, "Input/output error");
  STOA_EXPECT_OK(file->Sync());
  EXPECT_EQ(Describe(*disk.Mount()), "f=kept____ ");
}

TEST(SimulatedDiskTest, AFaultLastsUntilClearedAndSparesOtherPaths) {
  SimulatedDisk disk;
  const auto fs = disk.Mount();
  disk.Inject({.path_part = "bad"});
  STOA_EXPECT_ERROR(PublishFile(*fs, "bad", ""), kUnavailable, "bad");
  STOA_EXPECT_ERROR(fs->CreateFolder("bad"), kUnavailable, "bad");
  STOA_EXPECT_OK(PublishFile(*fs, "good", ""));
  disk.ClearFaults();
  STOA_EXPECT_OK(PublishFile(*fs, "bad", ""));
}

TEST(SimulatedDiskTest, RemovingFilesMakesRoomOnAFullDisk) {
  SimulatedDisk disk;
  const auto fs = disk.Mount();
  disk.SetCapacity(8);
  STOA_ASSERT_OK(PublishFile(*fs, "a", "12345"));
  STOA_EXPECT_ERROR(PublishFile(*fs, "b", "12345"), kResourceExhausted,
                    "No space");
  STOA_ASSERT_OK(fs->Remove("a"));
  STOA_EXPECT_OK(PublishFile(*fs, "b", "12345"));
}

TEST(SimulatedDiskTest, AHeldSyncFailsIfThePowerGoes) {
  SimulatedDisk disk;
  const auto file = Must(disk.Mount()->Create("f", FileUse::kLog));
  disk.HoldSyncs("f");
  const std::jthread syncer(
      [&] { STOA_EXPECT_ERROR(file->Sync(), kUnavailable, "f"); });
  EXPECT_TRUE(Eventually([&] { return disk.waiting_syncs() == 1; }));
  disk.CutPower();
}

}  // namespace
}  // namespace stoa::test
