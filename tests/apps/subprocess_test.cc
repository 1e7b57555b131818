#include "apps/subprocess.h"

#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/status.h"

namespace stoa::apps {
namespace {

using test::Must;

TEST(SubprocessTest, PassesEverythingInAndOut) {
  const std::string input(1 << 20, 'x');  // More than a pipe holds.
  const Finished finished = Must(Subprocess::Run(
      {"sh", "-c", R"(cat; echo "$0 $COLOUR $PWD" >&2; exit 3)", "a *"},
      {.input = input, .environment = {{"COLOUR", "red"}}, .folder = "/"}));
  EXPECT_EQ(finished.exit_code, 3);
  EXPECT_TRUE(finished.out == input);
  EXPECT_EQ(finished.err, "a * red /\n");
}

TEST(SubprocessTest, FindsTheReadyLineAndReportsASignal) {
  Subprocess server = Must(Subprocess::Start(
      {"sh", "-c", "echo readying; echo ready a=h:1 b=h:2; exec sleep 600"}));
  EXPECT_EQ(Must(server.WaitUntilReady()),
            (Subprocess::Addresses{{"a", "h:1"}, {"b", "h:2"}}));
  STOA_EXPECT_ERROR(server.Wait(absl::Milliseconds(1)), kDeadlineExceeded,
                    "sh");
  server.Signal(SIGTERM);
  EXPECT_EQ(Must(server.Wait()).exit_code, 128 + SIGTERM);
}

TEST(SubprocessTest, SaysWhyAServerDidNotStart) {
  STOA_EXPECT_ERROR(Subprocess::Start({"/no/such/program"}), kNotFound,
                    "cannot run /no/such/program");
  Subprocess server =
      Must(Subprocess::Start({"sh", "-c", "echo port in use >&2; exit 1"}));
  STOA_EXPECT_ERROR(server.WaitUntilReady(), kOutOfRange, "port in use");
}

TEST(SubprocessTest, TheChildEndsWithItsHandle) {
  const pid_t pid = Must(Subprocess::Start({"sleep", "600"})).pid();
  EXPECT_EQ(kill(pid, 0), -1);
}

}  // namespace
}  // namespace stoa::apps
