#include "adaggregator/store/counter_batch.h"

#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "adaggregator/report/report.h"
#include "adaggregator/store/tables.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::ads {
namespace {

using test::Must;
using Impressions = std::map<std::string, int64_t>;

Event EventAt(int64_t position) {
  return {.campaign = absl::StrCat("c", position % 5), .impression = true};
}

class CounterBatchTest : public testing::Test {
 protected:
  // Both sources have the same events.
  Applied Apply(int64_t from, int64_t to, absl::string_view only = "") const {
    CounterBatch batch;
    for (const char* name : {"left", "right"}) {
      const CounterBatch::SourceId source = batch.AddSource(name);
      for (int64_t position = from; position < to; ++position) {
        const Event event = EventAt(position);
        if (only.empty() || event.campaign == only)
          batch.Add(source, position, event);
      }
    }
    return Must(batch.ApplyTo(tables_.hours));
  }

  Impressions Stored() const {
    Impressions stored;
    for (const auto& [name, hours] : Must(ReadReport(tables_, {})).campaigns) {
      stored[name] = hours.at(0).impressions;
    }
    return stored;
  }

  static Impressions Expected(int64_t positions) {
    Impressions expected;
    for (int64_t i = 0; i < positions; ++i) expected[EventAt(i).campaign] += 2;
    return expected;
  }

  test::TempFolder folder_;
  Tables tables_ = Must(Tables::Open({{folder_ / "db"}}, apps::Access::kWrite));
};

TEST_F(CounterBatchTest, StoresTheDocumentedRow) {
  CounterBatch batch;
  const CounterBatch::SourceId source = batch.AddSource("log");
  batch.Add(source, 4, {"a_b", 7200, /*impression=*/true, /*click=*/true});
  batch.Add(source, 9, {"a_b", 7200, /*impression=*/true});
  STOA_ASSERT_OK(batch.ApplyTo(tables_.hours));
  const Row row =
      Must(tables_.hours.Get(std::string("a_b_\0\0\0\0\0\0\x1C\x20", 12)))
          .value();
  EXPECT_EQ(row.Int64("count", "impression"), 2);
  EXPECT_EQ(row.Int64("count", "click"), 1);
  EXPECT_EQ(row.Int64("mark", "log"), 9);
}

TEST_F(CounterBatchTest, AReplayWithOtherBoundariesAddsOnlyWhatEachRowLacks) {
  Apply(0, 100);
  Apply(100, 200, /*only=*/"c3");  // As if the writer died after one row.
  const Applied replay = Apply(100, 250);
  EXPECT_EQ(replay.repeats, 2 * 20);
  EXPECT_EQ(replay.events, 2 * 130);
  EXPECT_EQ(Apply(100, 200).events, 0);  // The first writer was only paused.
  EXPECT_EQ(Stored(), Expected(250));
}

TEST_F(CounterBatchTest, WritersThatRaceCountEachEventOnce) {
  constexpr int64_t kPositions = 2000;
  std::atomic<int64_t> counted = 0;
  std::vector<std::thread> writers(4);
  int seed = 0;
  for (std::thread& writer : writers) {
    writer = std::thread([&, random = std::mt19937(++seed)]() mutable {
      for (int64_t from = 0, to = 0; from < kPositions; from = to) {
        to = std::min<int64_t>(kPositions, from + 1 + random() % 40);
        counted += Apply(from, to).events;
      }
    });
  }
  for (std::thread& writer : writers) writer.join();
  EXPECT_EQ(Stored(), Expected(kPositions));
  EXPECT_EQ(counted, 2 * kPositions);
}

TEST_F(CounterBatchTest, AFailedRowFailsTheBatchAndARetryIsExact) {
  const std::string key = HourKey{"c2", 0}.Encode();
  STOA_ASSERT_OK(
      tables_.hours.Apply(RowMutation(key).Set("count", "impression", "x")));
  CounterBatch batch;
  for (int i = 0; i < 10; ++i)
    batch.Add(batch.AddSource("left"), i, EventAt(i));
  EXPECT_FALSE(batch.ApplyTo(tables_.hours).ok());
  STOA_ASSERT_OK(tables_.hours.Apply(
      RowMutation(key).DeleteColumn("count", "impression")));
  EXPECT_EQ(Apply(0, 10).repeats, 8);
  EXPECT_EQ(Stored(), Expected(10));
}

}  // namespace
}  // namespace stoa::ads
