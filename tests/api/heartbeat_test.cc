// Pages that end by time within one row. With a heartbeat of zero, a page ends
// at every chance, so the number of calls shows where the chances are.

#include <deque>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

constexpr int kWidth = 20'000;
// The row "b" alone, so that no page can end between rows.
const ScanSpec kWideRow = {.prefix = "b"};

class HeartbeatTest : public DatabaseTest {
 protected:
  // Between the narrow rows "a" and "c" lies "b", whose counters run from 0 up.
  HeartbeatTest() {
    options_.tuning.scan_heartbeat = absl::ZeroDuration();
    Create();
    RowMutation wide("b");
    for (int i = 0; i < kWidth; ++i) wide.Set("f", Key(i), EncodeInt64(i));
    Apply(wide);
    for (const char* row : {"a", "c"}) Apply(Put(row, EncodeInt64(0)));
    Flush();
  }

  // Deletes the wide row's columns from `first` to the last but one.
  void DeleteFrom(int first) {
    RowMutation deletes("b");
    for (int i = first; i < kWidth - 1; ++i) deletes.DeleteColumn("f", Key(i));
    Apply(deletes);
  }

  static std::string WideCell(int number) {
    return absl::StrCat("b/f:", Key(number), "=", EncodeInt64(number));
  }

  // From now on, each scanner is lost after its first page.
  void LoseEveryScanner() {
    std::deque<Fault> faults;
    for (int i = 0; i < 1000; ++i) {
      // A first page, a second, and the closing of the scanner.
      faults.insert(faults.end(),
                    {Fault::kNone, Fault::kDropReply, Fault::kNone});
    }
    network_->Script(std::move(faults));
  }

  // `spec` must find `cells` in the wide row, and nothing in the others.
  void ExpectHeartbeats(ScanSpec spec, const Strings& cells) {
    spec.prefix = kWideRow.prefix;
    for (const bool reverse : {false, true}) {
      spec.reverse = reverse;
      network_->Script({});
      int64_t before = network_->calls();
      EXPECT_EQ(CellsOf(remote().Scan(spec)), cells);
      EXPECT_GT(network_->calls() - before, 5);

      LoseEveryScanner();
      before = network_->faults();
      EXPECT_EQ(CellsOf(remote().Scan(spec)), cells);
      EXPECT_THAT(network_->faults() - before,
                  testing::AllOf(testing::Gt(1), testing::Lt(20)));
    }
  }
};

TEST_F(HeartbeatTest, AnAggregatePausesWithinARow) {
  const int64_t before = network_->calls();
  const Totals totals =
      Must(remote().Aggregate(AggregateKind::kCounters, kWideRow));
  EXPECT_GT(network_->calls() - before, 5);
  EXPECT_EQ(totals.rows, 1);
  EXPECT_EQ(totals.cells, kWidth);
  EXPECT_EQ(totals.max, kWidth - 1);
}

TEST_F(HeartbeatTest, AnAggregateCountsAnInterruptedRowOnce) {
  for (const bool reverse : {false, true}) {
    LoseEveryScanner();
    const int64_t before = network_->faults();
    const Totals totals = Must(
        remote().Aggregate(AggregateKind::kCounters, {.reverse = reverse}));
    EXPECT_THAT(network_->faults() - before,
                testing::AllOf(testing::Gt(1), testing::Lt(20)));
    EXPECT_EQ(totals.rows, 3);
    EXPECT_EQ(totals.cells, kWidth + 2);
    EXPECT_EQ(totals.sum, kWidth * (kWidth - 1) / 2);
  }
}

TEST_F(HeartbeatTest, AScanPausesAmongDeletedCells) {
  DeleteFrom(1);
  const Strings ends = {WideCell(0), WideCell(kWidth - 1)};
  ExpectHeartbeats({}, ends);
  ExpectHeartbeats({.cells_per_piece = 1}, ends);
}

TEST_F(HeartbeatTest, AScanPausesAmongCellsThatItsFilterRefuses) {
  const Filter filter =
      Must(Filter::Parse("ValueFilter(=, 'long:0') OR "
                         "ValueFilter(=, 'long:19999')"));
  const Strings ends = {WideCell(0), WideCell(kWidth - 1)};
  ExpectHeartbeats({.filter = filter}, ends);
  ExpectHeartbeats({.filter = filter, .cells_per_piece = 1}, ends);
}

TEST_F(HeartbeatTest, AFilterOfWholeRowsPausesBeforeTheFirstVisibleCell) {
  DeleteFrom(0);
  for (const char* text :
       {"PageFilter(1)", "SKIP ValueFilter(>, 'long:0')",
        "SingleColumnValueFilter('f', 'q', =, 'binary:v')"}) {
    ExpectHeartbeats({.filter = Must(Filter::Parse(text))},
                     {WideCell(kWidth - 1)});
  }
}

TEST_F(HeartbeatTest, AFilterOfWholeRowsPausesAfterItToo) {
  const auto judging = [](const char* last_value) -> ScanSpec {
    return {.filter = Must(Filter::Parse(
                absl::StrCat("SingleColumnValueFilter('f', '", Key(kWidth - 1),
                             "', =, 'long:", last_value, "')")))};
  };
  ExpectHeartbeats(judging("19999"), Cells(kWideRow));
  ExpectHeartbeats(judging("0"), {});
  DeleteFrom(1);
  ExpectHeartbeats(judging("19999"), {WideCell(0), WideCell(kWidth - 1)});
}

TEST_F(HeartbeatTest, AScanPausesAmongAFewMobValuesThatItsFilterRefuses) {
  STOA_ASSERT_OK(admin().AlterTable(
      "t", {.add_families = {
                {.name = "m", .mob = true, .mob_threshold_bytes = 10}}}));
  RowMutation large("b");
  for (int i = 0; i < 20; ++i) large.Set("m", Key(i), Noise(100, i));
  Apply(large);
  Flush();
  ExpectHeartbeats({.columns = {{"m"}},
                    .filter = Filter::Value(
                        CompareOp::kEqual, Comparator::Binary(Noise(100, 19)))},
                   {absl::StrCat("b/m:", Key(19), "=", Noise(100, 19))});
}

TEST_F(HeartbeatTest, ARowThatSpansPagesArrivesWhole) {
  const Strings cells = Cells({.cells_per_piece = kWidth});
  ASSERT_EQ(cells.size(), kWidth + 2);
  LoseEveryScanner();
  EXPECT_THAT(KeysOf(remote().Scan()), ElementsAre("a", "b", "c"));
  EXPECT_THAT(KeysOf(remote().Scan({.limit = 2})), ElementsAre("a", "b"));
  EXPECT_EQ(CellsOf(remote().Scan()), cells);
}

}  // namespace
}  // namespace stoa::test
