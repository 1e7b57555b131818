// Splits and merges regions as the master does, with no server around them.

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "db/base/latch.h"
#include "db/engine/manifest_cut.h"
#include "db/engine/region.h"
#include "tests/engine/partly_remote_file_system.h"
#include "tests/engine/wal/wal_fixture.h"

namespace stoa::test {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string Key(int number) { return absl::StrFormat("row%05d", number); }

// A region, and its manifest as meta would keep it.
struct Hosted final : ManifestSink {
  absl::Status Commit(const Manifest& committed) override {
    manifest = Must(Manifest::Decode(committed.Encode()));
    return absl::OkStatus();
  }

  Manifest manifest;
  std::unique_ptr<Region> region;
};

class RegionSplitTest : public testing::Test {
 protected:
  Hosted& Open(KeyRange range = {}, const Manifest& manifest = {}) {
    Hosted& hosted = regions_.emplace_back();
    STOA_EXPECT_OK(hosted.Commit(manifest));
    const auto schema = std::make_shared<RegionSchema>(
        RegionSchema{.table = {"t", {family_}}, .family_since = {1}});
    hosted.region = Must(Region::Open({context_,
                                       *log_.wal,
                                       budget_,
                                       hosted,
                                       {regions_.size(), std::move(range), 1},
                                       schema},
                                      hosted.manifest));
    return hosted;
  }

  std::pair<Hosted&, Hosted&> Split(Hosted& parent, const std::string& row) {
    STOA_EXPECT_OK(parent.region->Close());
    const KeyRange low{parent.region->identity().range.start, row};
    const KeyRange high{row, parent.region->identity().range.stop};
    return {Open(low, CutManifest(parent.manifest, low)),
            Open(high, CutManifest(parent.manifest, high))};
  }

  Hosted& Merge(Hosted& low, Hosted& high) {
    STOA_EXPECT_OK(low.region->Close());
    STOA_EXPECT_OK(high.region->Close());
    return Open({low.region->identity().range.start,
                 high.region->identity().range.stop},
                JoinManifests(low.manifest, high.manifest));
  }

  WriteAnswer Write(Hosted& hosted, RowMutation mutation,
                    CallId id = {}) const {
    WriteAnswer answer;
    Latch answered;
    Must(hosted.region->writer().Write(
        {.rows = {std::move(mutation)}, .id = id},
        /*may_block=*/true, [&](WriteAnswer given) {
          answer = std::move(given);
          answered.CountDown();
        }));
    log_.wal->Commit(/*may_block=*/true);
    answered.Wait();
    return answer;
  }

  void Put(Hosted& hosted, const std::string& row,
           const std::string& value) const {
    STOA_EXPECT_OK(Write(hosted, RowMutation(row).Set("f", "q", value)).status);
  }

  // Writes the rows [from, to) to a file.
  void Fill(Hosted& hosted, int from, int to, size_t value_bytes = 100) const {
    for (int i = from; i < to; ++i) {
      Put(hosted, Key(i), std::string(value_bytes, 'v'));
    }
    STOA_EXPECT_OK(hosted.region->flusher().Flush());
  }

  // Returns the counter that the call is answered with; -1 if it is refused.
  int64_t Increment(Hosted& hosted, const std::string& row, CallId id) const {
    const WriteAnswer answer =
        Write(hosted, RowMutation(row).Increment("f", "q", 1), id);
    if (!answer.status.ok()) return -1;
    return DecodeInt64((*CellBlock(answer.values).begin()).value()).value();
  }

  static Rows RowsOf(const std::string& cells) {
    Rows rows;
    for (const Cell cell : CellBlock(cells)) {
      rows.emplace_back(cell.row(), cell.value());
    }
    return rows;
  }

  static Rows Get(const Hosted& hosted, const std::string& row) {
    std::string cells;
    STOA_EXPECT_OK(hosted.region->Get({row}, /*may_block=*/true, cells));
    return RowsOf(cells);
  }

  static Rows Scan(const Hosted& hosted,
                   Direction direction = Direction::kForward) {
    std::string cells;
    ScanProgress progress;
    STOA_EXPECT_OK(
        hosted.region->NewScanner({hosted.region->identity().range, direction})
            ->ReadPage({64 << 20, absl::Hours(1)}, cells, progress));
    return RowsOf(cells);
  }

  static void RunNeededCompactions(Hosted& hosted) {
    Throttle throttle;
    while (hosted.region->compactor().need() != Compactor::Need::kNone) {
      STOA_ASSERT_OK(hosted.region->compactor().RunNeeded(throttle));
    }
  }

  FamilySchema family_{.name = "f", .block_bytes = 1024};
  WalOnDisk log_;
  PartlyRemoteFileSystem fs_{*log_.fs};
  ManualClock clock_{1'000'000};
  Tuning tuning_{.index_block_bytes = 256};
  BlockCache cache_{8 << 20};
  MobReader mob_{*log_.fs, cache_};
  EngineContext context_{fs_, clock_, tuning_, cache_, mob_};
  MemoryBudget budget_{64 << 20};
  std::deque<Hosted> regions_;
};

TEST_F(RegionSplitTest, AGetThatMayNotBlockGivesUpAmongManyDeletedCells) {
  Hosted& hosted = Open();
  RowMutation queue("r");
  for (int i = 0; i < 5000; ++i) {
    queue.Set("f", Key(i), "v").DeleteColumn("f", Key(i));
  }
  STOA_ASSERT_OK(Write(hosted, queue.Set("f", "tail", "last")).status);
  const Filter any = Filter::ColumnPrefix("");
  for (const Filter& filter :
       {Filter(), any, Filter::Skip(any), Filter::WhileMatch(any)}) {
    SCOPED_TRACE(filter.ToString());
    const GetRequest get{.row = "r", .cells = {.filter = filter}};
    std::string cells;
    EXPECT_TRUE(
        IsWouldBlock(hosted.region->Get(get, /*may_block=*/false, cells)));
    cells.clear();
    STOA_EXPECT_OK(hosted.region->Get(get, /*may_block=*/true, cells));
    EXPECT_EQ(RowsOf(cells), (Rows{{"r", "last"}}));
  }
}

TEST_F(RegionSplitTest, CutClipsOnlyTheFilesThatStraddleIt) {
  Hosted& parent = Open();
  Fill(parent, 0, 10);
  Fill(parent, 5, 25);
  Fill(parent, 20, 30);
  const int64_t stored_bytes = log_.disk.used_bytes();
  auto [low, high] = Split(parent, Key(20));
  EXPECT_EQ(log_.disk.used_bytes(), stored_bytes);
  ASSERT_EQ(low.manifest.files.size(), 2);
  EXPECT_TRUE(low.manifest.files[0].clipped);
  EXPECT_FALSE(low.manifest.files[1].clipped);
  ASSERT_EQ(high.manifest.files.size(), 2);
  EXPECT_FALSE(high.manifest.files[0].clipped);
  EXPECT_TRUE(high.manifest.files[1].clipped);
  EXPECT_EQ(Scan(low).size(), 20);
  EXPECT_EQ(Scan(high).size(), 10);
}

TEST_F(RegionSplitTest, LongKeysKeepTheManifestSmall) {
  Hosted& parent = Open();
  const std::string prefix(20'000, '\xFF');
  Put(parent, prefix + "a", "1");
  Put(parent, prefix + "b", "2");
  STOA_ASSERT_OK(parent.region->flusher().Flush());
  EXPECT_LT(parent.manifest.Encode().size(), 1000);
  auto [low, high] = Split(parent, Must(parent.region->MiddleRow()));
  EXPECT_EQ(Scan(low), (Rows{{prefix + "a", "1"}}));
  EXPECT_EQ(Scan(high), (Rows{{prefix + "b", "2"}}));
}

TEST_F(RegionSplitTest, SharedFileBringsNothingBackAfterAMerge) {
  Hosted& parent = Open();
  for (const char* row : {"a", "b", "y", "z"}) Put(parent, row, "old");
  auto [low, high] = Split(parent, "m");
  STOA_ASSERT_OK(Write(low, RowMutation("a").DeleteRow()).status);
  Put(low, "b", "new");
  STOA_ASSERT_OK(low.region->flusher().Flush());
  STOA_ASSERT_OK(low.region->compactor().RunNow(Compaction::kMajor));

  Hosted& merged = Merge(low, high);
  const Rows expected{{"b", "new"}, {"y", "old"}, {"z", "old"}};
  EXPECT_EQ(Scan(merged), expected);
  EXPECT_EQ(Get(merged, "a"), Rows());
  EXPECT_EQ(Get(merged, "b"), (Rows{{"b", "new"}}));
  RunNeededCompactions(merged);
  EXPECT_EQ(Scan(merged), expected);
}

TEST_F(RegionSplitTest, WritesAfterAMergeOutrankBothParents) {
  Hosted& low = Open({"", "m"});
  Hosted& high = Open({"m", ""});
  Put(low, "a", "old");
  clock_.Advance(absl::Seconds(1));
  for (int i = 0; i < 5; ++i) Put(high, "z", "old");
  clock_.Advance(-absl::Seconds(2));
  Hosted& merged = Merge(low, high);
  Put(merged, "z", "new");
  EXPECT_EQ(Scan(merged), (Rows{{"a", "old"}, {"z", "new"}}));
}

TEST_F(RegionSplitTest, AnyHistoryReadsAsAMapWould) {
  // NOLINTNEXTLINE(cert-msc51-cpp): a failure must repeat.
  std::mt19937 random(7);
  std::map<std::string, std::string> model;
  std::map<std::string, Hosted*> by_start{{"", &Open()}};
  for (int step = 0; step < 3000; ++step) {
    const std::string row = Key(static_cast<int>(random() % 40));
    const auto at = std::prev(by_start.upper_bound(row));
    Hosted& hosted = *at->second;
    if (const auto roll = random() % 20; roll < 8) {
      Put(hosted, row, model[row] = std::string(200, 'v') + Key(step));
    } else if (roll < 12) {
      STOA_ASSERT_OK(Write(hosted, RowMutation(row).DeleteRow()).status);
      model.erase(row);
    } else if (roll < 14) {
      STOA_ASSERT_OK(hosted.region->flusher().Flush());
    } else if (roll == 14) {
      RunNeededCompactions(hosted);
    } else if (roll == 15) {
      STOA_ASSERT_OK(hosted.region->compactor().RunNow(Compaction::kMajor));
    } else if (roll < 18 && row != at->first) {
      auto [low, high] = Split(hosted, row);
      at->second = &low;
      by_start[row] = &high;
    } else if (std::next(at) != by_start.end()) {
      at->second = &Merge(hosted, *std::next(at)->second);
      by_start.erase(std::next(at));
    }

    const Hosted& now = *at->second;
    Rows expected;
    for (const auto& entry : model) {
      if (now.region->identity().range.Contains(entry.first)) {
        expected.emplace_back(entry);
        ASSERT_EQ(Get(now, entry.first), Rows{entry}) << "step " << step;
      }
    }
    ASSERT_EQ(Scan(now), expected) << "step " << step;
    std::ranges::reverse(expected);
    ASSERT_EQ(Scan(now, Direction::kReverse), expected) << "step " << step;
  }
}

TEST_F(RegionSplitTest, RetriesGetTheirFirstAnswerAcrossSplitAndMerge) {
  Hosted& parent = Open();
  EXPECT_EQ(Increment(parent, "a", {9, 1, 1}), 1);
  EXPECT_EQ(Increment(parent, "z", {9, 2, 1}), 1);
  auto [low, high] = Split(parent, "m");
  EXPECT_EQ(Increment(low, "a", {9, 1, 1}), 1);
  EXPECT_EQ(Increment(high, "z", {9, 2, 1}), 1);
  EXPECT_EQ(Increment(low, "a", {9, 3, 1}), 2);
  EXPECT_EQ(Increment(high, "z", {9, 4, 2}), 2);

  Hosted& merged = Merge(low, high);
  EXPECT_EQ(Increment(merged, "a", {9, 1, 1}), -1);
  EXPECT_EQ(Increment(merged, "z", {9, 2, 1}), 1);
  EXPECT_EQ(Increment(merged, "a", {9, 3, 1}), 2);
  EXPECT_EQ(Increment(merged, "z", {9, 4, 2}), 2);
  EXPECT_EQ(Increment(merged, "z", {9, 5, 5}), 3);
}

TEST_F(RegionSplitTest, BothDaughtersRefuseStrayCopies) {
  Hosted& parent = Open();
  EXPECT_EQ(Increment(parent, "a", {9, 1, 1}), 1);
  EXPECT_EQ(Increment(parent, "z", {9, 2, 2}), 1);
  auto [low, high] = Split(parent, "m");
  EXPECT_EQ(Increment(high, "z", {9, 1, 1}), -1);
  // The mark also outlasts a flush by the daughter with none of its rows.
  Put(low, "b", "v");
  EXPECT_EQ(Increment(Split(low, "b").first, "a", {9, 1, 1}), -1);
}

TEST_F(RegionSplitTest, IdleDaughterGivesUpEveryFileOfItsParent) {
  Hosted& parent = Open();
  EXPECT_EQ(Increment(parent, "a", {9, 1, 1}), 1);
  EXPECT_EQ(Increment(parent, "z", {9, 2, 1}), 1);
  Hosted& low = Split(parent, "m").first;
  EXPECT_EQ(low.region->compactor().need(), Compactor::Need::kClipped);
  RunNeededCompactions(low);
  STOA_ASSERT_OK(low.region->ledger().ReleaseFiles());
  EXPECT_EQ(low.manifest.files.size(), 2);

  clock_.Advance(absl::Hours(24));
  EXPECT_TRUE(Must(low.region->ledger().ReleaseFiles()));
  ASSERT_EQ(low.manifest.files.size(), 1);
  EXPECT_EQ(low.manifest.files[0].name.region, low.region->identity().id);
  EXPECT_TRUE(low.manifest.retired.empty());
}

TEST_F(RegionSplitTest, MiddleRowNeedsTwoRowsInFiles) {
  Hosted& hosted = Open();
  EXPECT_EQ(Must(hosted.region->MiddleRow()), "");
  Fill(hosted, 0, 1, 5000);
  Fill(hosted, 0, 1, 5000);
  EXPECT_EQ(Must(hosted.region->MiddleRow()), "");
  Fill(hosted, 1, 2, 1);
  EXPECT_EQ(Must(hosted.region->MiddleRow()), Key(1));
  auto [low, high] = Split(hosted, Key(1));
  EXPECT_EQ(Must(low.region->MiddleRow()), "");
  EXPECT_EQ(Must(high.region->MiddleRow()), "");
}

TEST_F(RegionSplitTest, EachSplitHalvesRowsAndSize) {
  for (const int block_bytes : {1 << 10, 1 << 20}) {
    family_.block_bytes = block_bytes;
    Hosted* hosted = &Open();
    Fill(*hosted, 0, 3000);
    for (int round = 0; round < 6; ++round) {
      const auto rows = static_cast<double>(Scan(*hosted).size());
      const auto bytes = static_cast<double>(hosted->region->size().bytes);
      auto [low, high] = Split(*hosted, Must(hosted->region->MiddleRow()));
      for (const Hosted* half : {&low, &high}) {
        const RegionSize size = half->region->size();
        EXPECT_NEAR(Scan(*half).size() / rows, 0.5, 0.08);
        EXPECT_NEAR(size.bytes / bytes, 0.5, 0.05);
        EXPECT_EQ(size.local_bytes, size.bytes);
      }
      hosted = round % 2 == 0 ? &low : &high;
    }
  }
}

TEST_F(RegionSplitTest, MiddleRowWeighsAllFilesAndReadsLittle) {
  tuning_.index_block_bytes = Tuning().index_block_bytes;
  Hosted& hosted = Open();
  Fill(hosted, 0, 1000, 3000);
  Fill(hosted, 1000, 2000, 1000);
  const int64_t reads = log_.disk.count(DiskOperation::kRead);
  const std::string middle = Must(hosted.region->MiddleRow());
  EXPECT_GT(middle, Key(600));
  EXPECT_LT(middle, Key(740));
  EXPECT_LT(log_.disk.count(DiskOperation::kRead) - reads, 30);
}

TEST_F(RegionSplitTest, MiddleRowWeighsMobValues) {
  family_.mob = true;
  family_.mob_threshold_bytes = 1000;
  Hosted& hosted = Open();
  Fill(hosted, 0, 500, 10);
  Fill(hosted, 500, 520, 100'000);
  const std::string middle = Must(hosted.region->MiddleRow());
  EXPECT_GT(middle, Key(507));
  EXPECT_LT(middle, Key(513));
}

TEST_F(RegionSplitTest, SharedMobFileStaysOnlyWithADaughterThatUsesMostOfIt) {
  family_.mob = true;
  family_.mob_threshold_bytes = 1000;
  Hosted& parent = Open();
  Fill(parent, 0, 10, 2000);
  const FileName shared = parent.manifest.files[0].mob.at(0).name;
  auto [low, high] = Split(parent, Key(2));
  RunNeededCompactions(low);
  RunNeededCompactions(high);
  EXPECT_NE(low.manifest.files[0].mob.at(0).name, shared);
  EXPECT_EQ(high.manifest.files[0].mob.at(0).name, shared);
  EXPECT_EQ(high.manifest.files[0].mob.at(0).used_bytes, 8 * 2000);
  const Rows rows = Scan(Merge(low, high));
  EXPECT_EQ(rows.size(), 10);
  for (const auto& row : rows) EXPECT_EQ(row.second, std::string(2000, 'v'));
}

TEST_F(RegionSplitTest, PeriodicCompactionBringsRemoteFilesHome) {
  Hosted& before = Open();
  Fill(before, 0, 10);
  STOA_ASSERT_OK(before.region->compactor().RunNow(Compaction::kMajor));
  clock_.Advance(2 * tuning_.major_compaction_period);
  EXPECT_EQ(before.region->compactor().need(), Compactor::Need::kNone);

  fs_.remote_folder = RegionFolder(before.region->identity().id);
  Hosted& moved = Open({}, CutManifest(before.manifest, {}));
  EXPECT_EQ(moved.region->size().local_bytes, 0);
  RunNeededCompactions(moved);
  EXPECT_EQ(moved.region->size().local_bytes, before.region->size().bytes);
}

}  // namespace
}  // namespace stoa::test
