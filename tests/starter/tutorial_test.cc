#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "apps/subprocess.h"
#include "apps/testing/fixture.h"

namespace stoa::test {
namespace {

using apps::Subprocess;

std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(STOA_SOURCE_DIR "/" + path).rdbuf();
  EXPECT_NE(text.str(), "") << path;
  return text.str();
}

struct Block {
  std::string language;
  std::string text;
};

std::vector<Block> Blocks() {
  const std::vector<std::string> pieces =
      absl::StrSplit(ReadFile("docs/tutorial.md"), "```");
  std::vector<Block> blocks;
  for (size_t i = 1; i < pieces.size(); i += 2) {
    const size_t newline = pieces[i].find('\n');
    blocks.push_back(
        {pieces[i].substr(0, newline), pieces[i].substr(newline + 1)});
  }
  return blocks;
}

std::string App() {
  std::string source;
  for (const char* file : {"CMakeLists.txt", "main.cc", "routes.cc", "routes.h",
                           "store.cc", "store.h"}) {
    source += ReadFile(std::string("apps/starter/") + file);
  }
  return source;
}

TEST(TutorialTest, TheAppHasUnder300Lines) {
  EXPECT_LT(std::ranges::count(App(), '\n'), 300);
}

TEST(TutorialTest, ItsCodeIsTheApps) {
  const std::string source = absl::StrReplaceAll(
      App() + ReadFile("apps/starter/store_test.cc"), {{"starter", "metrics"}});
  int quoted = 0;
  for (const auto& [language, text] : Blocks()) {
    // What the reader adds is compiled into APP.
    if (language != "cpp" || absl::StrContains(text, "DeclareLatest")) continue;
    EXPECT_TRUE(absl::StrContains(source, text)) << text;
    ++quoted;
  }
  EXPECT_GT(quoted, 0);
}

TEST(TutorialTest, ItsCommandsPrintWhatItShows) {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "build");
  std::filesystem::create_symlink(APP, folder / "build/metrics");
  const auto start = [&](const std::string& script) {
    return Must(Subprocess::Start(
        {"bash", "-euo", "pipefail", "-c",
         "PATH='" STOA_PROGRAM_DIR "':$PATH\n" + script},
        {.environment = {{"no_proxy", "*"}}, .folder = folder.path()}));
  };

  std::optional<Subprocess> server;
  std::string address;
  for (const auto& [language, text] : Blocks()) {
    if (language == "sh" && absl::StrContains(text, " serve ")) {
      server = start("exec " + absl::StrReplaceAll(text, {{"8080", "0"}}));
      address = Must(server->WaitUntilReady())["http"];
    }
    if (language != "console") continue;
    // APP still has the name that `stoa new` would replace.
    const std::string session =
        absl::StrReplaceAll(text, {{"127.0.0.1:8080", address},
                                   {"@metrics", "@starter"},
                                   {"metrics:", "starter:"}});
    std::string script;
    std::string shown;
    for (auto line : absl::StrSplit(session, '\n', absl::SkipEmpty())) {
      std::string& to = absl::ConsumePrefix(&line, "$ ") ? script : shown;
      absl::StrAppend(&to, line, "\n");
    }
    const apps::Finished finished = Must(start(script).Wait());
    ASSERT_EQ(finished.exit_code, 0) << script << finished.err;
    EXPECT_EQ(finished.out, shown) << script;
  }
  ASSERT_TRUE(server.has_value());
  server->Signal(SIGINT);
  EXPECT_EQ(Must(server->Wait()).exit_code, 0);
}

}  // namespace
}  // namespace stoa::test
