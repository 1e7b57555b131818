#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "apps/subprocess.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa {
namespace {

using apps::Finished;
using apps::Subprocess;
using test::Must;
using testing::HasSubstr;

constexpr char kScript[] = STOA_SOURCE_DIR "/scripts/demo.sh";

// What the pattern's one group matches in `text`.
std::string Find(const std::string& text, const char* pattern) {
  std::smatch match;
  EXPECT_TRUE(std::regex_search(text, match, std::regex(pattern))) << text;
  return match.str(1);
}

class DemoTest : public testing::Test {
 protected:
  // A test that fails must not leave a demo running.
  void TearDown() override {
    for (const auto& demo : std::filesystem::directory_iterator(temp)) {
      Subprocess::Run({kScript, "--stop", demo.path()}).IgnoreError();
    }
  }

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
    return Must(Subprocess::Start({kScript, "--programs", STOA_PROGRAM_DIR},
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

  test::HttpClient dashboard(Find(demo.out, "dashboard: http://(.*)/"));
  EXPECT_THAT(dashboard.Get("/").body, HasSubstr("<title>Ad reports"));
  const auto total = [&dashboard] {
    return Find(dashboard.Get("/api/report?sum=true&by=total&format=csv").body,
                "\n,(\\d+),");
  };
  const std::string at_first = total();
  EXPECT_TRUE(test::Eventually([&] {
    absl::SleepFor(absl::Milliseconds(100));
    return total() != at_first;
  }));

  const std::string files = Find(demo.out, "file store: +http://([^/]*)/");
  const Login login = {"demo", Find(demo.out, "user demo, password (.*)")};
  EXPECT_EQ(test::HttpClient(files).Get("/dav/LICENSE").status, 401);
  EXPECT_THAT(test::HttpClient(files, login).Get("/dav/LICENSE").body,
              HasSubstr("Apache License"));

  const std::string next = demo.out.substr(demo.out.find("What to try next"));
  for (const absl::string_view line : absl::StrSplit(next, '\n')) {
    if (!absl::StartsWith(line, "  ")) continue;
    const Finished pasted = Must(Subprocess::Run(
        {"bash", "-c", std::string(line)}, {.input = "list\n"}));
    EXPECT_EQ(pasted.exit_code, 0) << line << "\n" << pasted.err;
  }
  EXPECT_TRUE(std::filesystem::is_empty(temp)) << "the last one cleans up";
  EXPECT_EQ(CountProcesses(), 0);
}

TEST_F(DemoTest, AnInterruptionLeavesNothing) {
  Subprocess demo = StartDemo();
  while (!absl::StrContains(Must(demo.ReadLine()), "adaggregator consume")) {
  }
  EXPECT_GE(CountProcesses(), 3);
  demo.Signal(SIGINT);
  EXPECT_EQ(Must(demo.Wait()).exit_code, 130);
  EXPECT_TRUE(test::Eventually([&] { return CountProcesses() == 0; }));
  EXPECT_TRUE(std::filesystem::is_empty(temp));
}

TEST_F(DemoTest, StopDeletesOnlyADemosFolder) {
  std::filesystem::create_directory(temp);
  EXPECT_THAT(Must(Subprocess::Run({kScript, "--stop", temp})).err,
              HasSubstr("is not the folder of a demo"));
  EXPECT_TRUE(std::filesystem::exists(temp));
}

}  // namespace
}  // namespace stoa
