#include <atomic>
#include <functional>
#include <thread>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

constexpr int kThreads = 6;

// Runs `work(thread, round)` on several threads, until it returns false or this
// is destroyed.
class Crowd {
 public:
  Crowd(int threads, const std::function<bool(int, int)>& work) {
    for (int thread = 0; thread < threads; ++thread) {
      threads_.emplace_back([this, work, thread](const std::stop_token& stop) {
        for (int round = 0; !stop.stop_requested() && work(thread, round);
             ++round) {
          ++rounds_;
        }
      });
    }
  }

  // Waits for so many more rounds in all.
  void Await(int rounds) {
    const int target = rounds_ + rounds;
    EXPECT_TRUE(Eventually(
        [&] { return rounds_ >= target || testing::Test::HasFailure(); }));
  }

 private:
  std::atomic<int> rounds_ = 0;
  std::vector<std::jthread> threads_;
};

// Files and logs so small that flushes and compactions never pause.
class ConcurrencyTest : public DatabaseTest {
 protected:
  void CreateBusy() {
    options_.tuning.wal_file_bytes = 100'000;
    options_.tuning.max_page_bytes = 300;
    STOA_ASSERT_OK(admin().CreateTable(
        {.name = "t", .families = {{"f"}, {"g"}}, .flush_bytes = 50'000},
        {Key(2)}));
  }

  void Churn(Crowd& crowd) {
    for (int i = 0; i < 10; ++i) {
      crowd.Await(300);
      i % 3 == 0 ? Compact() : Flush();
    }
  }
};

RowMutation AddToBothFamilies(std::string row) {
  return RowMutation(std::move(row))
      .Increment("f", "n", 1)
      .Increment("g", "n", 1);
}

TEST_F(ConcurrencyTest, CountersAreExactAndRowsAtomicAcrossFamilies) {
  CreateBusy();
  const Table& t = table();
  std::atomic<int64_t> acknowledged = 0;
  {
    const Crowd readers(2, [&](int thread, int round) {
      for (const absl::StatusOr<Row>& row : t.Scan({.reverse = thread == 1})) {
        EXPECT_EQ(row.value().Int64("f", "n"), row->Int64("g", "n"));
      }
      const Row row = Must(t.Get(Key(round % 4))).value_or(Row());
      EXPECT_EQ(row.Int64("f", "n"), row.Int64("g", "n"));
      return !HasFailure();
    });
    Crowd writers(kThreads, [&](int /*thread*/, int round) {
      const std::string key = Key(round % 4);
      const Row values = Must(t.Mutate(AddToBothFamilies(key))).values;
      ++acknowledged;
      EXPECT_GE(Must(t.Get(key)).value().Int64("g", "n"),
                values.Int64("f", "n"));
      return !HasFailure();
    });
    Churn(writers);
  }
  AtEveryStage([&] {
    EXPECT_TRUE(Must(table().Aggregate(AggregateKind::kCounters)).sum ==
                2 * acknowledged);
  });
}

TEST_F(ConcurrencyTest, OneCompareAndSetWinsEachRound) {
  CreateBusy();
  Apply(Put("r", EncodeInt64(0)));
  const Table& t = table();
  std::atomic<int64_t> wins = 0;
  {
    Crowd crowd(kThreads, [&](int /*thread*/, int /*round*/) {
      const int64_t seen = Must(t.Get("r")).value().Int64("f", "q").value();
      const RowMutation swap =
          Put("r", EncodeInt64(seen + 1)).IfEquals("f", "q", EncodeInt64(seen));
      if (Must(t.Mutate(swap)).applied) ++wins;
      return true;
    });
    Churn(crowd);
  }
  EXPECT_EQ(Counter("r", "q"), wins);
}

TEST_F(ConcurrencyTest, EveryAcknowledgedWriteSurvivesAPowerCutUnderLoad) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    ReplaceDisk(seed);
    CreateBusy();
    std::vector<int> acknowledged(kThreads);
    {
      Crowd writers(kThreads, [&, t = table()](int thread, int round) {
        const bool ok = t.Apply(AddToBothFamilies(Key(thread))
                                    .Set("f", Key(round), Noise(200, round)),
                                {.timeout = absl::Seconds(1)})
                            .ok();
        if (ok) ++acknowledged[thread];
        return ok;
      });
      writers.Await(100);
      disk_->CutPowerAfter(seed * 97);
      EXPECT_TRUE(Eventually([&] { return disk_->crashes() == 1; }));
    }
    Stop().IgnoreError();
    for (int thread = 0; thread < kThreads; ++thread) {
      const Row row = Must(table().Get(Key(thread))).value_or(Row());
      const int64_t count = row.Int64("f", "n").value_or(0);
      EXPECT_GE(count, acknowledged[thread]);
      EXPECT_LE(count, acknowledged[thread] + 1);
      EXPECT_EQ(row.Int64("g", "n").value_or(0), count);
      EXPECT_EQ(std::distance(row.begin(), row.end()), count ? count + 2 : 0);
    }
  }
}

TEST_F(ConcurrencyTest, RetriesKeepCountersExactThroughPowerCuts) {
  CreateBusy();
  network_->Randomize(1, 20);
  std::atomic<int64_t> acknowledged = 0;
  {
    Crowd writers(kThreads, [&, t = remote()](int /*thread*/, int round) {
      const absl::Status status = t.Apply(AddToBothFamilies(Key(round % 4)));
      STOA_EXPECT_OK(status);
      if (status.ok()) ++acknowledged;
      return true;
    });
    for (int i = 0; i < 8; ++i) {
      writers.Await(200);
      CutPowerAndRestart();
    }
  }
  EXPECT_TRUE(Must(table().Aggregate(AggregateKind::kCounters)).sum ==
              2 * acknowledged);
}

}  // namespace
}  // namespace stoa::test
