#include <algorithm>
#include <limits>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class ScanTest : public DatabaseTest {
 protected:
  // Writes rows 0 to 99 into four regions, half of the rows flushed.
  void Fill(size_t value_bytes = 10) {
    Create({{"f"}, {"g"}}, {Key(25), Key(50), Key(75)});
    for (const int parity : {0, 1}) {
      for (int i = parity; i < 100; i += 2) {
        Apply(Put(Key(i), Noise(value_bytes, i)).Set("g", "n", EncodeInt64(i)));
      }
      if (parity == 0) Flush();
    }
  }

  // Writes three rows of 200 cells, which fill many pages each.
  Strings FillWide() {
    options_.tuning.max_page_bytes = 1000;
    Create();
    for (const char* row : {"a", "b", "c"}) {
      RowMutation mutation(row);
      for (int i = 0; i < 200; ++i)
        mutation.Set(i % 2 ? "f" : "g", Key(i), "v");
      Apply(mutation);
    }
    return Cells();
  }
};

// From `first` to `last`, in either direction.
Strings KeysFrom(int first, int last) {
  Strings keys;
  for (int i = std::min(first, last); i <= std::max(first, last); ++i) {
    keys.push_back(Key(i));
  }
  if (first > last) std::ranges::reverse(keys);
  return keys;
}

TEST_F(ScanTest, ADeletedRowDoesNotEndAWhileMatch) {
  Create();
  for (const char* row : {"a", "b", "c"}) Apply(Put(row));
  Apply(RowMutation("b").DeleteRow());
  const Filter filter = Filter::WhileMatch(
      Filter::Row(CompareOp::kNotEqual, Comparator::Binary("b")));
  AtEveryStage(
      [&] { EXPECT_THAT(Keys({.filter = filter}), ElementsAre("a", "c")); });
}

TEST_F(ScanTest, RangesPrefixesAndLimitsWorkBothWays) {
  Fill();
  AtEveryStage([&] {
    EXPECT_EQ(Keys(), KeysFrom(0, 99));
    EXPECT_EQ(Keys({.reverse = true}), KeysFrom(99, 0));
    EXPECT_EQ(Keys({.start = Key(24), .stop = Key(75)}), KeysFrom(24, 74));
    EXPECT_EQ(Keys({.start = Key(25), .stop = Key(76), .reverse = true}),
              KeysFrom(75, 25));
    EXPECT_EQ(Keys({.prefix = "row0002"}), KeysFrom(20, 29));
    EXPECT_EQ(Keys({.start = Key(23), .prefix = "row0002", .reverse = true}),
              KeysFrom(29, 23));
    EXPECT_EQ(Keys({.start = Key(20), .limit = 40}), KeysFrom(20, 59));
    EXPECT_EQ(Keys({.reverse = true, .limit = 25}), KeysFrom(99, 75));
    EXPECT_THAT(Keys({.start = Key(60), .stop = Key(10)}), IsEmpty());
    EXPECT_THAT(Keys({.prefix = "x"}), IsEmpty());
    EXPECT_THAT(Cells({.limit = 1, .columns = {{"g"}}}),
                ElementsAre(Key(0) + "/g:n=" + EncodeInt64(0)));
  });
  STOA_EXPECT_ERROR(*table().Scan({.columns = {{"nope"}}}).begin(),
                    kInvalidArgument, "nope");
}

TEST_F(ScanTest, TouchesOnlyTheRegionsOfItsRange) {
  Fill();
  EXPECT_EQ(MetricsOf({}).regions, 4);
  for (const bool reverse : {false, true}) {
    const ScanMetrics metrics =
        MetricsOf({.start = Key(25), .stop = Key(75), .reverse = reverse});
    EXPECT_EQ(metrics.regions, 2);
    EXPECT_EQ(metrics.rows_examined, 50);
    EXPECT_GT(metrics.blocks, 0);
    EXPECT_EQ(MetricsOf({.reverse = reverse, .limit = 25}).regions, 1);
  }
  EXPECT_EQ(KeysOf(remote().Scan({.prefix = "row0003"})).size(), 10);
  EXPECT_EQ(network_->calls(), 1);
}

TEST_F(ScanTest, AShortPageIsNotTheEnd) {
  options_.tuning.max_page_bytes = 20'000;
  Fill(9'000);
  EXPECT_EQ(KeysOf(remote().Scan({.limit = 1000})), KeysFrom(0, 99));
  EXPECT_GT(network_->calls(), 25);
}

TEST_F(ScanTest, HeartbeatsCarryAScanThroughRowsThatItDrops) {
  options_.tuning.scan_heartbeat = absl::ZeroDuration();
  Create();
  std::vector<RowMutation> rows(5000);
  for (int i = 0; i < 5000; ++i) rows[i] = Put(Key(i), Key(i));
  table().MutateBatch(rows);
  const Filter one = Must(Filter::Parse("ValueFilter(=, 'binary:row02500')"));
  for (const bool reverse : {false, true}) {
    const int64_t before = network_->calls();
    EXPECT_THAT(KeysOf(remote().Scan({.reverse = reverse, .filter = one})),
                ElementsAre(Key(2500)));
    EXPECT_GT(network_->calls() - before, 2);
  }
}

TEST_F(ScanTest, AFlushUnderAScanOnADeletedRowLeavesTheNextRowWhole) {
  options_.tuning.max_page_bytes = 1;
  Create();
  for (const char* row : {"a", "b", "c", "d", "e", "f"}) {
    Apply(Put(row).Set("g", "q", "v"));
  }
  for (const char* row : {"a", "d"}) Apply(RowMutation(row).DeleteRow());
  Strings seen;
  for (const absl::StatusOr<Row>& row : table().Scan()) {
    EXPECT_EQ(std::distance(row.value().begin(), row->end()), 2);
    seen.emplace_back(row->key());
    Flush();
    Compact();
  }
  EXPECT_THAT(seen, ElementsAre("b", "c", "e", "f"));
}

TEST_F(ScanTest, AWideRowComesWholeOrInPieces) {
  const Strings cells = FillWide();
  ASSERT_EQ(cells.size(), 600);
  EXPECT_THAT(Keys(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(Cells({.cells_per_piece = 7}), cells);
  for (const absl::StatusOr<Row>& piece :
       table().Scan({.cells_per_piece = 7})) {
    EXPECT_LE(std::distance(piece.value().begin(), piece->end()), 7);
  }
  EXPECT_EQ(Cells({.limit = 2, .cells_per_piece = 7}),
            Strings(cells.begin(), cells.begin() + 400));
}

TEST_F(ScanTest, ADroppedReplySkipsAndRepeatsNothing) {
  options_.tuning.max_page_bytes = 500;
  Fill();
  network_->Script({Fault::kNone, Fault::kDropReply});
  EXPECT_EQ(KeysOf(remote().Scan()), KeysFrom(0, 99));
  network_->Randomize(1, 3);
  EXPECT_EQ(KeysOf(remote().Scan({.limit = 90})), KeysFrom(0, 89));
  EXPECT_EQ(KeysOf(remote().Scan({.reverse = true})), KeysFrom(99, 0));
  EXPECT_EQ(Must(remote().Aggregate(AggregateKind::kCount)).rows, 100);
  EXPECT_GT(network_->faults(), 5);
}

TEST_F(ScanTest, ResumesInMidRow) {
  FillWide();
  network_->Randomize(2, 4);
  for (const bool reverse : {false, true}) {
    for (const int limit : {0, 2}) {
      EXPECT_EQ(
          CellsOf(remote().Scan(
              {.reverse = reverse, .limit = limit, .cells_per_piece = 5})),
          Cells({.reverse = reverse, .limit = limit}));
    }
  }
  EXPECT_GT(network_->faults(), 5);
}

TEST_F(ScanTest, ARawScanResumesAmongCellsWithOneKey) {
  options_.tuning.max_page_bytes = 1;
  Create();
  for (int i = 0; i < 60; ++i) Apply(Put("a", Key(i), /*timestamp=*/i / 3));
  network_->Randomize(2, 3);
  const Strings cells = CellsOf(remote().Scan(
      {.versions = kAllVersions, .cells_per_piece = 1, .raw = true}));
  EXPECT_EQ(cells.size(), 60);
  EXPECT_EQ(cells, Cells({.versions = kAllVersions, .raw = true}));
  EXPECT_GT(network_->faults(), 5);
}

TEST_F(ScanTest, AReaderMayPausePastTheLease) {
  options_.tuning.max_page_bytes = 200;
  options_.tuning.scanner_lease = absl::Milliseconds(1);
  Fill();
  const Strings files = FilesOnDisk(".hfile");
  Strings keys;
  for (const absl::StatusOr<Row>& row : table().Scan()) {
    keys.emplace_back(row.value().key());
    if (keys.size() != 2) continue;
    // The scanner holds on to the replaced files until its lease ends.
    clock_.Advance(absl::Minutes(5));
    Compact();
    ASSERT_TRUE(
        Eventually([&] { return !disk_->Mount()->Open(files[0]).ok(); }));
  }
  EXPECT_EQ(keys, KeysFrom(0, 99));
}

TEST_F(ScanTest, OutlastsRestartsInMidRow) {
  const Strings expected = FillWide();
  size_t next = 0;
  for (const absl::StatusOr<Row>& piece :
       remote().Scan({.cells_per_piece = 1})) {
    const Cell cell = *piece.value().begin();
    ASSERT_EQ(absl::StrCat(cell.row(), "/", cell.family(), ":",
                           cell.qualifier(), "=v"),
              expected.at(next));
    if (++next % 130 == 0) CutPowerAndRestart();
  }
  EXPECT_EQ(next, expected.size());
}

TEST_F(ScanTest, AggregatesCountAndSumOverAllRegions) {
  Fill();
  const Totals all = Must(table().Aggregate(AggregateKind::kCount));
  EXPECT_EQ(all.rows, 100);
  EXPECT_EQ(all.cells, 200);
  const Totals some = Must(table().Aggregate(
      AggregateKind::kCounters,
      {.start = Key(10), .stop = Key(90), .columns = {{"g", "n"}}}));
  EXPECT_EQ(some.sum, (10 + 89) * 80 / 2);
  EXPECT_EQ(some.min, 10);
  EXPECT_EQ(some.max, 89);
  EXPECT_EQ(
      Must(table().Aggregate(AggregateKind::kCounters, {.prefix = "x"})).min,
      std::nullopt);
  STOA_EXPECT_ERROR(table().Aggregate(AggregateKind::kCounters),
                    kFailedPrecondition, "10 bytes");
}

TEST_F(ScanTest, ASumDoesNotOverflow) {
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  Create({{"f"}}, {"c"});
  for (const char* row : {"a", "b", "c"}) Apply(Put(row, EncodeInt64(kMax)));
  EXPECT_TRUE(Must(table().Aggregate(AggregateKind::kCounters)).sum ==
              absl::int128(kMax) * 3);
}

}  // namespace
}  // namespace stoa::test
