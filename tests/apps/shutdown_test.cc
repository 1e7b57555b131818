#include "apps/shutdown.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace stoa::apps {
namespace {

// A request to stop cannot be taken back, so each test has its own process.
class ShutdownTest : public testing::Test {
 protected:
  ShutdownTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(ShutdownTest, TheFirstSignalWakesThoseWhoWait) {
  const auto run = [] {
    CatchStopSignals();
    std::raise(SIGPIPE);
    if (WaitForStop(absl::Milliseconds(1))) std::_Exit(1);
    std::thread waiter([] { WaitForStop(); });
    std::raise(SIGTERM);
    waiter.join();
    std::_Exit(StopRequested() ? 0 : 2);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_F(ShutdownTest, TheSecondSignalEndsTheProcess) {
  const auto run = [] {
    CatchStopSignals();
    std::raise(SIGINT);
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(run(), testing::KilledBySignal(SIGTERM), "");
}

}  // namespace
}  // namespace stoa::apps
