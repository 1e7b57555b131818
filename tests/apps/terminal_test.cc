#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pty.h>
#include <unistd.h>

#include <cstdlib>
#include <future>

#include "absl/strings/match.h"
#include "apps/progress.h"
#include "apps/prompt.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::apps {
namespace {

using testing::HasSubstr;
using testing::Not;

// Makes a terminal standard input and standard error.
class TerminalTest : public testing::Test {
 protected:
  TerminalTest() {
    EXPECT_EQ(openpty(&screen_, &terminal_, nullptr, nullptr, nullptr), 0);
    fcntl(screen_, F_SETFL, O_NONBLOCK);
    dup2(terminal_, STDIN_FILENO);
    dup2(terminal_, STDERR_FILENO);
    setenv("TERM", "xterm", 1);
  }
  ~TerminalTest() override {
    dup2(old_input_, STDIN_FILENO);
    dup2(old_error_, STDERR_FILENO);
    for (const int fd : {screen_, terminal_, old_input_, old_error_}) close(fd);
  }

  // Returns what was shown before `text`, and forgets both.
  std::string Await(const std::string& text) {
    EXPECT_TRUE(test::Eventually([&] {
      for (char c = 0; read(screen_, &c, 1) == 1;) shown_ += c;
      return absl::StrContains(shown_, text);
    })) << shown_;
    std::string before = shown_.substr(0, shown_.find(text));
    shown_.erase(0, before.size() + text.size());
    return before;
  }

  void Type(const std::string& text) const {
    EXPECT_EQ(write(screen_, text.data(), text.size()), text.size());
  }

  static void Pipe(const std::string& input) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    EXPECT_EQ(write(ends[1], input.data(), input.size()), input.size());
    dup2(ends[0], STDIN_FILENO);
    for (const int fd : ends) close(fd);
  }

  const int old_input_ = dup(STDIN_FILENO);
  const int old_error_ = dup(STDERR_FILENO);
  int screen_ = -1;
  int terminal_ = -1;
  std::string shown_;
};

TEST_F(TerminalTest, APasswordIsAskedTwiceAndNotShown) {
  const auto answer = [this](const std::string& second) {
    auto password = std::async([] { return ReadPassword(); });
    Await("Password: ");
    Type("sesame\n");
    EXPECT_THAT(Await("Once more: "), Not(HasSubstr("sesame")));
    Type(second);
    return password.get();
  };
  EXPECT_EQ(test::Must(answer("sesame\n")), "sesame");
  STOA_EXPECT_ERROR(answer("other\n"), kInvalidArgument, "differ");
  Type("shown again");
  Await("shown again");

  Pipe(" piped \r\n\n");
  EXPECT_EQ(test::Must(ReadPassword()), " piped ");
  STOA_EXPECT_ERROR(ReadPassword(), kInvalidArgument, "is empty");
}

TEST_F(TerminalTest, OnlyAYesOnATerminalConfirms) {
  Type(" Yes\n\nyes please no\n");
  STOA_EXPECT_OK(Confirm("Delete?"));
  Await("Delete? [y/N] ");
  STOA_EXPECT_ERROR(Confirm("Delete?"), kCancelled, "nothing");
  STOA_EXPECT_ERROR(Confirm("Delete?"), kCancelled, "nothing");
  Pipe("y\n");
  STOA_EXPECT_ERROR(Confirm("Delete?"), kFailedPrecondition, "--yes");
}

TEST_F(TerminalTest, ABarIsDrawnAndWiped) {
  {
    Progress progress({.label = "log.csv", .total = 4096});
    progress.Add(1024);
    Await("log.csv [#####               ]  25%  1.0 KB of 4.0 KB");
  }
  Type("end");
  EXPECT_THAT(Await("end"), testing::EndsWith("\r\x1b[K"));
}

TEST(ProgressTest, ALineFitsAndHoldsOnlyText) {
  const absl::Duration elapsed = absl::Seconds(10);
  EXPECT_EQ(
      ProgressLine({"up", "files", 1000, 100}, 200, elapsed, 79),
      "up [####                ]  20%  200 of 1000 files  10/s  1m20s left");
  EXPECT_EQ(ProgressLine({"a\x1b[2J\n\xC2\x9Bü\xFF"}, 15 << 20, elapsed, 79),
            "a?[2J??ü? 15.0 MB  1.5 MB/s");
  EXPECT_EQ(ProgressLine({"a/long/path/ü.txt"}, 0, elapsed, 11), "~/ü.txt 0 B");
  for (int columns = 0; columns < 100; ++columns) {
    EXPECT_LE(
        ProgressLine({std::string(90, 'x'), "", 5000}, 9000, elapsed, columns)
            .size(),
        columns);
  }
}

}  // namespace
}  // namespace stoa::apps
