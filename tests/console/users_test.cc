#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "absl/strings/ascii.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

TEST(UsersTest, TheCommandsDecideWhoCanLogIn) {
  const TempFolder temp;
  const std::string folder = temp / "data";
  const auto run = [&](std::vector<std::string> arguments,
                       const std::string& input = "") {
    arguments.insert(arguments.begin(), kStoaProgram);
    const apps::Finished finished = Must(apps::Subprocess::Run(
        arguments, {.input = input, .environment = {{"STOA_DB", folder}}}));
    return finished.exit_code == 0 ? finished.out : "failed: " + finished.err;
  };
  EXPECT_THAT(run({"user", "list"}), HasSubstr("failed"));
  EXPECT_THAT(run({"user", "add", "ann"}), HasSubstr("must be the password"));
  EXPECT_FALSE(std::filesystem::exists(folder));
  EXPECT_EQ(run({"user", "add", "Ann"}, "first password\r\n"), "Added ann.\n");

  const ServerProcess server(folder, {"--http-port", "0"});
  const auto gets_in = [&](const Login& login) {
    return HttpClient(server.http(), login).Get("/whoami").status == 200;
  };
  EXPECT_TRUE(gets_in({"ann", "first password"}));
  run({"user", "passwd", "ann"}, "second password");
  EXPECT_FALSE(gets_in({"ann", "first password"}));
  EXPECT_TRUE(gets_in({"ann", "second password"}));

  const Login token = {
      .token = std::string(absl::StripAsciiWhitespace(run(
          {"token", "create", "ann", "--label", "a\nb", "--lifetime", "1d"})))};
  EXPECT_TRUE(gets_in(token));
  const std::string listed = run({"token", "list", "ann"});
  EXPECT_THAT(listed,
              testing::MatchesRegex("[0-9a-f]+\texpires 2.*Z\ta.x0Ab\n"));
  run({"token", "revoke", "ann", listed.substr(0, listed.find('\t'))});
  EXPECT_FALSE(gets_in(token));

  run({"user", "add", "bot", "--no-password"});
  run({"user", "remove", "ann"});
  EXPECT_EQ(run({"user", "list"}), "bot\n");
  run({"user", "restore", "ann"});
  EXPECT_EQ(run({"user", "list"}), "ann\nbot\n");
  EXPECT_FALSE(gets_in({"ann", "second password"}));
}

}  // namespace
}  // namespace stoa::test
