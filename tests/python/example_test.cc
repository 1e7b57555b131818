#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/subprocess.h"
#include "stoa/accounts.h"
#include "stoa/database.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/certificates.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Environment = std::map<std::string, std::string>;

constexpr char kFirstRun[] =
    "order-1 shipped\norder-2 is not paid\n"
    "order-1 is shipped after 2 changes\n";

class PythonExampleTest : public testing::Test {
 protected:
  // By the manual's own command, in a folder that has what it names.
  void SetUp() override {
    const apps::Finished protoc = Must(apps::Subprocess::Run(
        {"bash", "-eo", "pipefail"},
        {.input = "ln -s \"$SOURCE/db\" db\n"
                  "sed -n '/^mkdir -p stubs/,/proto$/p' "
                  "\"$SOURCE/docs/other-languages.md\" | bash -e",
         .environment = {{"SOURCE", STOA_SOURCE_DIR}},
         .folder = folder_.path()}));
    ASSERT_EQ(protoc.exit_code, 0) << protoc.err;
  }

  apps::Finished RunExample(std::vector<std::string> arguments,
                            Environment environment = {}) const {
    arguments.insert(arguments.begin(), {"/usr/bin/python3", STOA_SOURCE_DIR
                                         "/examples/python/orders.py"});
    environment["PYTHONPATH"] = folder_ / "stubs";
    return Must(apps::Subprocess::Run(std::move(arguments),
                                      {.environment = std::move(environment)}));
  }

  const TempFolder folder_;
  const std::string data_ = folder_ / "data";
};

TEST_F(PythonExampleTest, WritesCellsThatCppReads) {
  const ServerProcess server(data_);
  const apps::Finished first = RunExample({server.host_and_port()});
  EXPECT_EQ(first.out, kFirstRun) << first.err;
  EXPECT_THAT(RunExample({server.host_and_port()}).out,
              HasSubstr("after 4 changes"));

  const Table orders = Must(Must(Open(server.address())).OpenTable("orders"));
  const std::optional<Row> row = Must(orders.Get("order-1"));
  ASSERT_TRUE(row.has_value());
  EXPECT_EQ(row->Value("state", "phase"), "shipped");
  EXPECT_EQ(Must(orders.Increment("order-1", "stats", "changes", 1)), 5);
}

TEST_F(PythonExampleTest, LogsInOverTls) {
  constexpr char kPassword[] = "correct: hörse battery";
  std::string token;
  {
    const Accounts accounts(Must(Open(data_)));
    STOA_ASSERT_OK(accounts.AddUser("ada", kPassword));
    STOA_ASSERT_OK(accounts.AddUser("bob", kPassword));
    STOA_ASSERT_OK(accounts.Grant("ada", Rights::kAll, "*"));
    token = Must(accounts.CreateToken("ada", "python"));
  }
  ASSERT_EQ(RunStoa({"logins", "on", data_}).exit_code, 0);
  const Authority authority;
  const TlsFiles tls = authority.Issue("server");
  const ServerProcess server(
      data_, {"--tls-certificate", tls.certificate, "--tls-key", tls.key});
  const auto run = [&](Environment login) {
    return RunExample({server.host_and_port(), "--tls-ca", tls.ca},
                      std::move(login));
  };
  const auto as = [](const char* user, const char* password) {
    return Environment{{"ORDERS_DB_USER", user},
                       {"ORDERS_DB_PASSWORD", password}};
  };

  EXPECT_EQ(run(as("ada", kPassword)).out, kFirstRun);
  EXPECT_THAT(run({{"ORDERS_DB_TOKEN", token}}).out,
              HasSubstr("after 4 changes"));
  EXPECT_THAT(run({}).err, StartsWith("UNAUTHENTICATED"));
  EXPECT_THAT(run(as("ada", "wrong")).err, StartsWith("UNAUTHENTICATED"));
  EXPECT_THAT(run(as("bob", kPassword)).err, StartsWith("PERMISSION_DENIED"));

  const Authority stranger;
  EXPECT_THAT(
      RunExample({server.host_and_port(), "--tls-ca", stranger.Trust().ca},
                 as("ada", kPassword))
          .err,
      HasSubstr("UNAVAILABLE"));
}

}  // namespace
}  // namespace stoa::test
