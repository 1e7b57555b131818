#include "apps/sink/row_batch.h"

#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "apps/testing/fixture.h"
#include "tests/sink/shop.h"

namespace stoa::apps::sink {
namespace {

using test::Cells;
using test::Must;
using test::SalesIn;

std::string RowAt(int64_t position) { return absl::StrCat("r", position % 5); }

// The parameter is whether to preaggregate.
class RowBatchTest : public test::DatabaseFixture,
                     public testing::WithParamInterface<bool> {
 protected:
  // Both sources have the same records. Returns the mutations that it took.
  absl::StatusOr<int64_t> Write(int64_t from, int64_t to,
                                absl::string_view only = "") const {
    RowBatch batch(store_, GetParam());
    for (const char* name : {"left", "right"}) {
      const RowBatch::SourceId source = batch.AddSource(name);
      for (int64_t position = from; position < to; ++position) {
        const std::string row = RowAt(position);
        if (!only.empty() && row != only) continue;
        batch.Increment({source, position}, row, "sold:sum", position);
        batch.Set({source, position}, row, absl::StrCat("last:", name),
                  absl::StrCat(position));
      }
    }
    return batch.Write();
  }

  static Cells Expected(int64_t positions) {
    std::map<std::string, int64_t> sums;
    Cells cells;
    for (int64_t i = 0; i < positions; ++i) {
      const std::string row = RowAt(i);
      cells[row + " sold:sum"] = absl::StrCat(sums[row] += 2 * i);
      cells[row + " last:left"] = cells[row + " last:right"] = absl::StrCat(i);
    }
    return cells;
  }

  Store store_ = Must(EnsureStore(database(), test::ShopSpec()));
};

INSTANTIATE_TEST_SUITE_P(Preaggregate, RowBatchTest, testing::Bool());

TEST_P(RowBatchTest, AReplayWithOtherBoundariesAddsOnlyWhatEachRowLacks) {
  EXPECT_EQ(Must(Write(0, 100)), GetParam() ? 5 : 2 * 100);
  Must(Write(100, 200, /*only=*/"r3"));  // As if the writer died after one row.
  EXPECT_EQ(Must(Write(100, 250)), GetParam() ? 5 : 2 * 130);
  EXPECT_EQ(Must(Write(100, 200)), 0);  // The first writer was only paused.
  EXPECT_EQ(SalesIn(store_), Expected(250));
  EXPECT_EQ(Must(store_.rows.Get("r3"))->Int64(store_.MarkFamily(), "left"),
            248);
}

TEST_P(RowBatchTest, WritersThatRaceApplyEachRecordOnce) {
  constexpr int64_t kPositions = 1000;
  std::vector<std::thread> writers(4);
  int seed = 0;
  for (std::thread& writer : writers) {
    writer = std::thread([&, random = std::mt19937(++seed)]() mutable {
      for (int64_t from = 0, to = 0; from < kPositions; from = to) {
        to = std::min<int64_t>(kPositions, from + 1 + random() % 40);
        STOA_EXPECT_OK(Write(from, to));
      }
    });
  }
  for (std::thread& writer : writers) writer.join();
  EXPECT_EQ(SalesIn(store_), Expected(kPositions));
}

TEST_P(RowBatchTest, AFailedRowFailsTheBatchAndARetryIsExact) {
  STOA_ASSERT_OK(store_.rows.Apply(RowMutation("r2").Set("sold", "sum", "x")));
  EXPECT_FALSE(Write(0, 20).ok());
  STOA_ASSERT_OK(
      store_.rows.Apply(RowMutation("r2").DeleteColumn("sold", "sum")));
  EXPECT_EQ(Must(Write(0, 20)), GetParam() ? 1 : 2 * 4);
  EXPECT_EQ(SalesIn(store_), Expected(20));
}

TEST_P(RowBatchTest, RememberedMarksThatAnotherWriterHasMovedDoNoHarm) {
  RowBatch ours(store_, GetParam());
  RowBatch theirs(store_, GetParam());
  const auto write = [](RowBatch& batch, int64_t from, int64_t to) {
    for (int64_t position = from; position < to; ++position) {
      batch.Increment({batch.AddSource("log"), position}, "r", "sold:sum", 1);
    }
    STOA_EXPECT_OK(batch.Write());
  };
  write(ours, 0, 10);
  write(theirs, 0, 15);
  write(ours, 10, 20);
  write(theirs, 15, 18);
  write(ours, 20, 21);
  EXPECT_EQ(SalesIn(store_), (Cells{{"r sold:sum", "21"}}));
}

TEST_P(RowBatchTest, EditsOfOneColumnKeepTheirOrder) {
  RowBatch batch(store_, GetParam());
  const RowBatch::SourceId source = batch.AddSource("log");
  batch.Increment({source, 0}, "r", "sold:a:b", 1000);
  batch.Set({source, 1}, "r", "sold:a:b", EncodeInt64(20));
  batch.Increment({source, 1}, "r", "sold:a:b", 3);
  batch.Increment({source, 2}, "r", "sold:a:b", -1);
  STOA_ASSERT_OK(batch.Write());
  EXPECT_EQ(SalesIn(store_), (Cells{{"r sold:a:b", "22"}}));
}

TEST_P(RowBatchTest, AWriterFromBeforeAResetChangesNothingAfterIt) {
  STOA_ASSERT_OK(ResetStore(database(), test::ShopSpec()));
  const Store fresh = Must(EnsureStore(database(), test::ShopSpec()));
  STOA_EXPECT_ERROR(store_.Explain(Write(5, 9).status()), kFailedPrecondition,
                    "was reset");
  EXPECT_EQ(SalesIn(fresh), Cells());
}

}  // namespace
}  // namespace stoa::apps::sink
