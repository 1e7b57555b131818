#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <string>

#include "db/base/latch.h"
#include "db/base/periodic_task.h"
#include "db/base/thread_pool.h"
#include "tests/support/eventually.h"

namespace stoa {
namespace {

using test::Eventually;

TEST(LatchTest, WaitsForEveryEventAndMayBeDestroyedAtOnce) {
  ThreadPool pool("test", 3);
  for (int round = 0; round < 300; ++round) {
    std::atomic<int> events = 0;
    const auto latch = std::make_unique<Latch>(2);
    latch->CountUp();
    for (int i = 0; i < 3; ++i) {
      pool.Run([&events, &latch = *latch] {
        ++events;
        latch.CountDown();
      });
    }
    latch->Wait();
    ASSERT_EQ(events, 3);
  }
}

TEST(ThreadPoolTest, OneThreadRunsTasksInOrder) {
  std::string done;
  ThreadPool pool("test", 1);
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    pool.Run([&, letter] { done += letter; });
  }
  pool.Shutdown();
  EXPECT_EQ(done, "abcd");
}

TEST(ThreadPoolTest, StartsThreadsWhileOthersAreBusy) {
  std::atomic<int> started = 0;
  ThreadPool pool("test", 4);
  for (int i = 0; i < 4; ++i) {
    pool.Run([&] {
      ++started;
      EXPECT_TRUE(Eventually([&] { return started == 4; }));
    });
  }
}

TEST(ThreadPoolTest, ShutdownFinishesTasksThatTasksQueue) {
  int left = 1000;
  ThreadPool pool("test", 2);
  absl::AnyInvocable<void()> step = [&] {
    if (--left > 0) pool.Run([&] { step(); });
  };
  pool.Run([&] { step(); });
  pool.Shutdown();
  EXPECT_EQ(left, 0);
}

TEST(PeriodicTaskTest, RunsAfterEachPeriod) {
  std::atomic<int> runs = 0;
  const PeriodicTask task("test", absl::Milliseconds(1), [&] { ++runs; });
  EXPECT_TRUE(Eventually([&] { return runs >= 3; }));
}

TEST(PeriodicTaskTest, AWakeDuringARunBringsAnother) {
  std::atomic<int> runs = 0;
  Latch woken_again;
  PeriodicTask task("test", absl::Hours(1), [&] {
    if (++runs == 1) woken_again.Wait();
  });
  task.Wake();
  EXPECT_TRUE(Eventually([&] { return runs == 1; }));
  task.Wake();
  woken_again.CountDown();
  EXPECT_TRUE(Eventually([&] { return runs == 2; }));
}

}  // namespace
}  // namespace stoa
