#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "apps/subprocess.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa {
namespace {

using apps::Finished;
using apps::Subprocess;
using test::Must;
using testing::HasSubstr;

class DemoTest : public testing::Test {
 protected:
  // Every process of the demo inherits this setting.
  int CountProcesses() const {
    int count = 0;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      std::ifstream environment(process.path() / "environ");
      for (std::string entry; std::getline(environment, entry, '\0');) {
        if (entry == "TMPDIR=" + temp) ++count;
      }
    }
    return count;
  }

  Subprocess StartDemo() const {
    std::filesystem::create_directory(temp);
    return Must(Subprocess::Start(
        {STOA_SOURCE_DIR "/scripts/demo.sh", "--programs", STOA_PROGRAM_DIR},
        {.environment = {{"TMPDIR", temp}}}));
  }

  const test::TempFolder folder;
  const std::string temp = folder / "with space";
};

TEST_F(DemoTest, RunsAndItsSuggestionsWorkWhenPasted) {
  const Finished demo = Must(StartDemo().Wait(absl::Minutes(5)));
  ASSERT_EQ(demo.exit_code, 0) << demo.out << demo.err;
  EXPECT_THAT(demo.out, HasSubstr("The report adds up to what was sent"));
  EXPECT_THAT(demo.out, HasSubstr("The files came back byte for byte"));
  EXPECT_EQ(CountProcesses(), 0);

  const std::string next = demo.out.substr(demo.out.find("What to try next"));
  for (const absl::string_view line : absl::StrSplit(next, '\n')) {
    if (!absl::StartsWith(line, "  ")) continue;
    const Finished pasted = Must(Subprocess::Run(
        {"bash", "-c", std::string(line)}, {.input = "list\n"}));
    EXPECT_EQ(pasted.exit_code, 0) << line << "\n" << pasted.err;
  }
  EXPECT_TRUE(std::filesystem::is_empty(temp)) << "the last one cleans up";
}

TEST_F(DemoTest, AnInterruptionLeavesNothing) {
  Subprocess demo = StartDemo();
  while (!absl::StrContains(Must(demo.ReadLine()), "adaggregator consume")) {
  }
  EXPECT_GE(CountProcesses(), 3);
  demo.Signal(SIGINT);
  EXPECT_EQ(Must(demo.Wait()).exit_code, 130);
  EXPECT_EQ(CountProcesses(), 0);
  EXPECT_TRUE(std::filesystem::is_empty(temp));
}

}  // namespace
}  // namespace stoa
