// How the region server and the master keep within their memory and their
// descriptors, and keep meta whole.

#include <sys/resource.h>

#include <filesystem>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "db/catalog/meta_editor.h"
#include "tests/api/fixture.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

class ServerTest : public DatabaseTest {
 protected:
  ServerTest() { options_.tuning.min_compaction_files = 100; }

  static Strings SplitKeys(int regions) {
    Strings keys;
    for (int i = 1; i < regions; ++i) keys.push_back(Key(i));
    return keys;
  }
};

// Such a write is tried on the thread that brings it, and again in a pool.
TEST_F(ServerTest, ALargeWriteGetsItsTurnWhileWritersArePaced) {
  options_.tuning.blocking_files = 4;
  Create();
  for (int file = 0; file < 7; ++file) {
    Apply(Put(Key(file)));
    Flush();
  }
  for (int i = 0; i < 4; ++i) {
    STOA_ASSERT_OK(remote().Apply(Put("large", Noise(1 << 20, i)),
                                  {.timeout = absl::Seconds(10)}));
  }
}

// Otherwise every few writes would be flushed to a file of their own.
TEST_F(ServerTest, AScannerLetsGoOfFlushedCellsOnceTheyForceFlushes) {
  constexpr int kRows = 50;  // Two thirds of the MemStores' memory.
  options_.memory_bytes = 16 << 20;
  options_.tuning.scanner_lease = absl::Hours(1);
  Create();
  Apply(Put(Key(0)));
  Flush();
  disk_->HoldSyncs(".hfile");
  for (int i = 0; i < kRows; ++i) Apply(Put(Key(i), Noise(100'000, i)));

  // Not through a client, which would open another scanner at any moment.
  const Reply page = CallAndWait(
      network_->MetaServer(), Must(admin().DescribeTable("t")).regions[0].id,
      ScanRequest{.plan = ScanPlan(), .page_bytes = 1});
  ASSERT_NE(page.scanner, 0);
  disk_->ReleaseSyncs();
  Compact();
  // The replaced files go when the scanner does.
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(".hfile").size() == 1; }));
}

TEST_F(ServerTest, AReplayIntoManyRegionsKeepsToASmallerMemorySetting) {
  constexpr int kRegions = 100;
  constexpr int kRowsEach = 20;
  constexpr int kValueBytes = 5000;
  Create({{"f"}}, SplitKeys(kRegions));
  for (int i = 0; i < kRegions * kRowsEach; ++i) {
    Apply(Put(absl::StrCat(Key(i % kRegions), "/", i), Noise(kValueBytes, i)));
  }
  options_.memory_bytes = 2 << 20;
  CutPowerAndRestart();

  EXPECT_EQ(Keys().size(), kRegions * kRowsEach);
  // All regions grow alike, so none may have held more than its share for long.
  EXPECT_LT(Store().file_bytes / Store().files,
            options_.memory_bytes / kRegions);
}

// No timer prompts a round here.
TEST_F(ServerTest, EveryRegionThatIsDueGetsItsCompaction) {
  constexpr int kRegions = 200;
  Create({{"f"}}, SplitKeys(kRegions));
  for (int file = 0; file < 2; ++file) {
    for (int i = 0; i < kRegions; ++i) Apply(Put(Key(i)));
    Flush();
  }
  options_.tuning.min_compaction_files = 2;
  options_.tuning.maintenance_period = absl::Hours(1);
  Restart();
  EXPECT_TRUE(Eventually([&] { return Store().files == kRegions; }));
}

// Otherwise its files would pile up until its writers wait for good.
TEST_F(ServerTest, ADamagedFileDoesNotEndTheCompactionsOfItsStore) {
  options_.tuning.min_compaction_files = 4;
  options_.tuning.max_compaction_files = 16;
  Create({{.name = "f", .block_bytes = 1024}});
  for (int i = 0; i < 50; ++i) Apply(Put(Key(i), Noise(2000, i)));
  Flush();
  const std::string file = FilesOnDisk(".hfile").at(0);
  STOA_ASSERT_OK(Stop());
  STOA_ASSERT_OK(disk_->DamageByte(file, 50'000));

  for (int i = 0; i < 12; ++i) {
    Apply(Put(Key(100 + i)));
    Flush();
  }
  EXPECT_TRUE(Eventually([&] { return Store().files <= 4; }));
  STOA_EXPECT_ERROR(admin().Compact("t", Compaction::kMajor), kDataLoss, file);
}

TEST_F(ServerTest, AChangeSeesTheOneThatIsStillInTheLog) {
  Create();
  const Catalog catalog(*options_.fs, network_->MetaServer());
  const MetaEditor editor = Must(MetaEditor::Claim(catalog));
  disk_->HoldSyncs(".wal");
  auto first =
      std::async(std::launch::async, [&] { return editor.AddNamespace("n"); });
  EXPECT_TRUE(Eventually([&] { return disk_->waiting_syncs() == 1; }));
  auto second = std::async(std::launch::async,
                           [&] { return admin().CreateNamespace("n"); });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(20)),
            std::future_status::timeout);
  disk_->ReleaseSyncs();
  STOA_EXPECT_OK(first.get());
  STOA_EXPECT_ERROR(second.get(), kAlreadyExists, "'n'");
}

TEST_F(ServerTest, AChangeThatMissedATruncationIsRefused) {
  Create({{"f"}}, SplitKeys(2));
  const Catalog catalog(*options_.fs, network_->MetaServer());
  const MetaEditor editor = Must(MetaEditor::Claim(catalog));
  const TableEntry stale = Must(catalog.Find("t"));
  STOA_ASSERT_OK(admin().TruncateTable("t"));
  STOA_EXPECT_ERROR(editor.ReplaceTable(&stale, nullptr), kAborted, "changed");
  STOA_EXPECT_OK(catalog.Read("").status());
}

TEST_F(ServerTest, OpenRefusesASenselessMemorySetting) {
  const TempFolder folder;
  for (const int64_t bytes : {-1, 512, (16 << 20) - 1}) {
    STOA_EXPECT_ERROR(Open(folder / "db", {.memory_bytes = bytes}),
                      kInvalidArgument, "at least 16 MiB");
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "db"));
  STOA_EXPECT_OK(Open(folder / "db", {.memory_bytes = 16 << 20}).status());
}

TEST_F(ServerTest, AFolderMayHaveMoreFilesThanTheSoftDescriptorLimit) {
  constexpr int kRegions = 64;
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  const absl::Cleanup restore = [limit] { setrlimit(RLIMIT_NOFILE, &limit); };
  limit.rlim_cur = kRegions;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);

  const TempFolder folder;
  const Database database = Must(Open(folder.path()));
  STOA_ASSERT_OK(
      database.admin().CreateTable({"t", {{"f"}}}, SplitKeys(kRegions)));
  const Table table = Must(database.OpenTable("t"));
  for (int i = 0; i < kRegions; ++i) STOA_ASSERT_OK(table.Apply(Put(Key(i))));
  STOA_EXPECT_OK(database.admin().Flush("t"));
}

}  // namespace
}  // namespace stoa::test
