#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <vector>

#include "absl/strings/match.h"
#include "tests/auth/fixture.h"
#include "tests/processes/stoa_program.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;
using LoginTest = SecureServerTest;

bool ComesToFailWith(absl::StatusCode code, const Table& table) {
  return Eventually([&] { return table.Get("row").status().code() == code; });
}

TEST_F(LoginTest, APasswordATokenOrACertificateLetsAUserIn) {
  STOA_ASSERT_OK(accounts_.Grant("ANN", Rights::kRead, "default:t"));
  const std::string token = Must(accounts_.CreateToken("ann", "laptop"));
  for (const auto& database :
       {LogIn({"Ann", kPassword}), LogIn({.token = token}),
        Open(address(), {.tls = authority_.Issue("ann")})}) {
    STOA_ASSERT_OK(database);
    EXPECT_TRUE(Must(database->RequiresLogin()));
    STOA_EXPECT_OK(Must(database->OpenTable("t")).Get("row"));
    STOA_EXPECT_ERROR(database->OpenTable("other"), kPermissionDenied, "'ann'");
  }
}

TEST_F(LoginTest, NothingElseDoes) {
  STOA_ASSERT_OK(accounts_.AddUser("bob", std::nullopt));
  std::string token = Must(accounts_.CreateToken("bob", ""));
  STOA_EXPECT_ERROR(LogIn({}), kUnauthenticated, "a login is needed");
  for (const char* user : {"ann", "bob", "nobody", "no one", "(server)"}) {
    STOA_EXPECT_ERROR(LogIn({user, "wrong"}), kUnauthenticated,
                      "wrong user name or password");
  }
  for (const std::string& wrong :
       {token.substr(0, token.size() - 3) + "ann", token.insert(20, "0"),
        std::string("stoa1...bob"), std::string("x")}) {
    STOA_EXPECT_ERROR(LogIn({.token = wrong}), kUnauthenticated, "token");
  }
  STOA_EXPECT_ERROR(Open(address(), {.tls = authority_.Issue("nobody")}),
                    kUnauthenticated, "has no account");

  const Authority stranger;
  TlsFiles forged = stranger.Issue("ann");
  forged.ca = authority_.Trust().ca;
  STOA_EXPECT_ERROR(Open(address(), {.tls = forged}), kUnavailable, "TLS");
  STOA_EXPECT_ERROR(
      Open(address(), {.login = {"ann", kPassword}, .tls = stranger.Trust()}),
      kUnavailable, "over TLS");
  STOA_EXPECT_ERROR(Open(address(), {.login = {"ann", kPassword}}),
                    kUnavailable, "without TLS");
}

TEST_F(LoginTest, GuessesArePacedAndThenNotEvenTheRightOneIsChecked) {
  STOA_ASSERT_OK(LogIn({"ann", kPassword}));
  std::vector<std::future<absl::Status>> guesses;
  guesses.reserve(12);
  for (int i = 0; i < 12; ++i) {
    guesses.push_back(std::async(std::launch::async, [this] {
      return LogIn({"ann", "a wrong guess"}).status();
    }));
  }
  int paced = 0;
  for (auto& guess : guesses) paced += absl::IsResourceExhausted(guess.get());
  EXPECT_GT(paced, 0);
  EXPECT_TRUE(Eventually([this] {
    LogIn({"ann", "a wrong guess"}).IgnoreError();
    return absl::IsResourceExhausted(LogIn({"ann", kPassword}).status());
  }));
}

TEST_F(LoginTest, OpenConnectionsFollowChangesToTheAccount) {
  using enum absl::StatusCode;
  STOA_ASSERT_OK(accounts_.Grant("ann", Rights::kAll, "t"));
  const std::string token = Must(accounts_.CreateToken("ann", ""));
  const auto table_of = [](absl::StatusOr<Database> database) {
    return Must(Must(std::move(database)).OpenTable("t"));
  };
  const Table by_password = table_of(LogIn({"ann", kPassword}));
  const Table by_token = table_of(LogIn({.token = token}));
  const Table by_certificate =
      table_of(Open(address(), {.tls = authority_.Issue("ann")}));
  for (const Table& table : {by_password, by_token, by_certificate}) {
    STOA_ASSERT_OK(table.Get("row"));
  }

  STOA_ASSERT_OK(accounts_.Revoke("ann", Rights::kRead, "t"));
  EXPECT_TRUE(ComesToFailWith(kPermissionDenied, by_password));
  STOA_ASSERT_OK(accounts_.Grant("ann", Rights::kRead, "@default"));
  EXPECT_TRUE(ComesToFailWith(kOk, by_password));

  STOA_ASSERT_OK(accounts_.RevokeToken(token));
  EXPECT_TRUE(ComesToFailWith(kUnauthenticated, by_token));
  STOA_EXPECT_OK(by_password.Get("row"));
  STOA_ASSERT_OK(accounts_.SetPassword("ann", "another password"));
  EXPECT_TRUE(ComesToFailWith(kUnauthenticated, by_password));
  STOA_EXPECT_OK(by_certificate.Get("row"));
  STOA_ASSERT_OK(accounts_.RemoveUser("ann"));
  EXPECT_TRUE(ComesToFailWith(kUnauthenticated, by_certificate));
}

TEST_F(LoginTest, SwitchingLoginsOnEndsAnonymousConnections) {
  SwitchLogins(false);
  const Database anonymous = Must(LogIn({}));
  EXPECT_FALSE(Must(anonymous.RequiresLogin()));
  const Table table = Must(anonymous.OpenTable("t"));
  STOA_ASSERT_OK(table.Get("row"));
  SwitchLogins(true);
  EXPECT_TRUE(Must(anonymous.RequiresLogin()));
  EXPECT_TRUE(Must(owner_.RequiresLogin()));
  EXPECT_TRUE(ComesToFailWith(absl::StatusCode::kUnauthenticated, table));
}

TEST_F(LoginTest, TokensEndWithTheirTimeOrThePassword) {
  const std::string brief =
      Must(accounts_.CreateToken("ann", "brief", absl::Seconds(1)));
  const std::string lasting = Must(accounts_.CreateToken("ann", "lasting"));
  EXPECT_TRUE(Eventually([&] { return !LogIn({.token = brief}).ok(); }));
  const std::vector<TokenInfo> left = Must(accounts_.ListTokens("ann"));
  ASSERT_EQ(left.size(), 1U);
  EXPECT_EQ(left[0].label, "lasting");
  STOA_EXPECT_ERROR(accounts_.RevokeToken("stoa1." + left[0].id + ".0.ann"),
                    kNotFound, "no such token");
  STOA_EXPECT_OK(LogIn({.token = lasting}));
  STOA_ASSERT_OK(accounts_.SetPassword("ann", "another password"));
  STOA_EXPECT_ERROR(LogIn({.token = lasting}), kUnauthenticated, "token");
}

TEST_F(LoginTest, ANameIsNeverGivenOutTwice) {
  STOA_ASSERT_OK(accounts_.Grant("ann", Rights::kAll, "*"));
  STOA_EXPECT_ERROR(accounts_.AddUser("ANN", kPassword), kAlreadyExists,
                    "exists already");
  STOA_EXPECT_ERROR(accounts_.AddUser("bob", "short"), kInvalidArgument, "8");
  STOA_ASSERT_OK(accounts_.RemoveUser("ann"));
  EXPECT_THAT(Must(accounts_.ListUsers()), testing::IsEmpty());
  STOA_EXPECT_ERROR(accounts_.AddUser("ann", kPassword), kAlreadyExists,
                    "was removed");
  STOA_EXPECT_ERROR(accounts_.Grant("ann", Rights::kRead, "t"), kNotFound,
                    "no user 'ann'");
  STOA_ASSERT_OK(accounts_.RestoreUser("ann"));
  EXPECT_EQ(Must(accounts_.FindUser("ann")), User{"ann"});
  STOA_EXPECT_ERROR(LogIn({"ann", kPassword}), kUnauthenticated, "wrong");
}

TEST(SecureProgramTest, TheCommandsSecureAServerAndShowNoSecret) {
  namespace fs = std::filesystem;
  const TempFolder folder;
  const std::string data = folder / "data";
  fs::create_directory(data);
  fs::permissions(data, fs::perms::all);
  const Authority authority;
  const TlsFiles tls = authority.Issue("server");
  ServerProcess server(data, {"--tls-certificate", tls.certificate, "--tls-key",
                              tls.key, "--log-level", "debug"});
  const auto run = [](std::vector<std::string> arguments, std::string input) {
    const apps::Finished finished = RunStoa(arguments, std::move(input));
    EXPECT_EQ(finished.exit_code, 0) << arguments[0] << ": " << finished.err;
    return finished.out;
  };
  run({"user", "add", "ann", "--db", data}, kPassword);
  run({"grant", "ann", "all", "@default", "--db", data}, "");
  EXPECT_THAT(run({"logins", "on", data}, ""), HasSubstr("are on"));
  const std::string token = run({"token", "create", "ann", "--db", data}, "");
  std::ofstream(folder / "token") << token;

  std::vector<std::string> shell = {"shell", "--db", server.address(),
                                    "--db-ca", tls.ca};
  EXPECT_THAT(RunStoa(shell, "list").err, HasSubstr("a login is needed"));
  STOA_EXPECT_ERROR(Open(server.address(), {.login = {kPassword, kPassword},
                                            .tls = authority.Trust()}),
                    kUnauthenticated, "wrong");
  shell.insert(shell.end(), {"--db-token-file", folder / "token"});
  run(shell, "create 't', 'f'\nput 't', 'r', 'f:q', 'v'\n");
  run({"revoke", "ann", "write", "@default", "--db", data}, "");
  EXPECT_THAT(RunStoa(shell, "put 't', 'r', 'f:q', 'v'").err,
              HasSubstr("lacks the right 'write' on table 't'"));

  std::string written = server.Stop(SIGTERM).err;
  EXPECT_EQ(fs::status(data).permissions(), fs::perms::owner_all);
  for (const auto& entry : fs::recursive_directory_iterator(data)) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all,
              fs::perms::none)
        << entry.path();
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path());
    written.append(std::istreambuf_iterator<char>(file), {});
  }
  EXPECT_TRUE(absl::StrContains(written, "$argon2id$"));
  EXPECT_FALSE(absl::StrContains(written, kPassword));
  EXPECT_FALSE(absl::StrContains(written, token.substr(20, 40)));
}

}  // namespace
}  // namespace stoa::test
