#include "loadgen/workload/measure.h"

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <set>

#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

using test::Must;

// Answers call number N with answer(N), and counts each as an increment.
class FakeStore : public Store {
 public:
  explicit FakeStore(std::function<Outcome(int64_t)> answer =
                         [](int64_t) { return 1; })
      : answer_(std::move(answer)) {}

  Outcome Execute(const Operation& /*operation*/) override {
    return answer_(calls_++);
  }
  absl::Status Compact() override { return absl::OkStatus(); }
  absl::StatusOr<int64_t> SumCounters() override { return calls(); }

  int64_t calls() const { return calls_; }

 private:
  const std::function<Outcome(int64_t)> answer_;
  std::atomic<int64_t> calls_ = 0;
};

// Repeats ever longer rounds until one has made `calls` calls, however slow the
// machine is. `run` makes a new store each time.
Tally UntilItMakes(int64_t calls, const std::function<Tally(double)>& run) {
  for (double seconds = 0.05;; seconds *= 2) {
    Tally tally = run(seconds);
    if (tally.operations() + tally.errors >= calls) return tally;
  }
}

class MeasureTest : public testing::TestWithParam<Callers> {
 protected:
  static Tally Run(int64_t calls,
                   const std::function<Outcome(int64_t)>& answer) {
    return UntilItMakes(calls, [&](double seconds) {
      FakeStore store(answer);
      Tally tally = Must(
          Measure(store, Must(FindWorkload("get")), {GetParam(), seconds}));
      EXPECT_EQ(tally.operations() + tally.errors, store.calls());
      EXPECT_GE(tally.seconds, seconds);
      return tally;
    });
  }
};

// So many calls would overflow the stack if inline completions recursed.
TEST_P(MeasureTest, CountsEveryCall) {
  STOA_EXPECT_OK(Run(500'000, [](int64_t) { return 1; }).Verdict());
}

TEST_P(MeasureTest, CountsErrorsAndMissingRowsApart) {
  const Tally tally = Run(10, [](int64_t call) -> Outcome {
    if (call < 2) return absl::UnavailableError("no server");
    return call < 5 ? 0 : 1;
  });
  EXPECT_EQ(tally.errors, 2);
  EXPECT_EQ(tally.missing_rows, 3);
  STOA_EXPECT_ERROR(tally.Verdict(), kUnavailable, "2 operations failed");
}

TEST_P(MeasureTest, FailsOnSurplusRows) {
  STOA_EXPECT_ERROR(
      Run(1, [](int64_t call) { return call == 0 ? 4 : 1; }).Verdict(),
      kDataLoss, "3 rows more");
}

INSTANTIATE_TEST_SUITE_P(Callers, MeasureTest,
                         testing::Values(Callers{1, 0}, Callers{3, 0},
                                         Callers{1, 1}, Callers{2, 16}));

// Completes every third call inline, and the others on threads of its own.
class ThreadedStore : public FakeStore {
 public:
  void Start(const Operation& operation, Completion& done) override {
    const Outcome outcome = Execute(operation);
    {
      MutexLock lock(mutex_);
      EXPECT_TRUE(open_.insert(&done).second) << "a chain has two calls open";
      chains_.insert(&done);
    }
    const auto complete = [this, &done, outcome] {
      {
        MutexLock lock(mutex_);
        open_.erase(&done);
      }
      done.Complete(outcome);
    };
    calls() % 3 == 0 ? complete() : pool_.Run(complete);
  }

  size_t chains() {
    MutexLock lock(mutex_);
    EXPECT_TRUE(open_.empty());
    return chains_.size();
  }

 private:
  Mutex mutex_;
  std::set<Completion*> open_ ABSL_GUARDED_BY(mutex_);
  std::set<Completion*> chains_ ABSL_GUARDED_BY(mutex_);
  ThreadPool pool_{"store", 3};
};

TEST(InFlightTest, EveryChainRunsAndEndsWhereverItsCallsComplete) {
  size_t chains = 0;
  const Tally tally = UntilItMakes(20'000, [&](double seconds) {
    ThreadedStore store;
    Tally round = Must(Measure(store, Must(FindWorkload("increment-hot")),
                               {{.in_flight = 32}, seconds}));
    chains = store.chains();
    return round;
  });
  EXPECT_EQ(chains, 32);
  EXPECT_EQ(tally.increments, tally.operations());
}

TEST(CountersTest, AnIncrementThatCountsTwiceIsFound) {
  class Miscounting : public FakeStore {
    absl::StatusOr<int64_t> SumCounters() override { return calls() + sums_++; }
    int sums_ = 0;
  } store;
  STOA_EXPECT_ERROR(
      Measure(store, Must(FindWorkload("increment-hot")), {.seconds = 0.01}),
      kDataLoss, "increments were acknowledged, but");
}

}  // namespace
}  // namespace stoa::loadgen
