#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "stoa/database.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

// A loopback port that this process holds, and where nothing ever answers.
class DeadPort {
 public:
  DeadPort() {
    sockaddr_in address{.sin_family = AF_INET,
                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    EXPECT_EQ(bind(fd_, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(getsockname(fd_, reinterpret_cast<sockaddr*>(&address), &size),
              0);
    name_ = absl::StrCat("127.0.0.1:", ntohs(address.sin_port));
  }
  ~DeadPort() { close(fd_); }

  const std::string& name() const { return name_; }
  void AcceptConnections() const { EXPECT_EQ(listen(fd_, 8), 0); }

 private:
  const int fd_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string name_;
};

class StartTest : public testing::Test {
 protected:
  // What `stoa start` says when it refuses to.
  static std::string Refusal(const std::string& data,
                             std::vector<std::string> options = {"--port",
                                                                 "0"}) {
    options.insert(options.begin(), {"start", "--data", data});
    const apps::Finished finished = RunStoa(options);
    EXPECT_NE(finished.exit_code, 0);
    EXPECT_EQ(finished.out, "");
    return finished.err;
  }

  static Table NewTable(const std::string& address) {
    const Database database = Must(Open(address));
    STOA_EXPECT_OK(database.admin().CreateTable({"t", {{"f"}}}));
    return Must(database.OpenTable("t"));
  }

  TempFolder temp;
  const std::string folder = temp / "data";
};

TEST_F(StartTest, ServesOnLoopbackAndStopsCleanly) {
  ServerProcess server(folder, {"--memory", "64MB"});
  EXPECT_THAT(server.host_and_port(), testing::StartsWith("127.0.0.1:"));
  const Table table = NewTable(server.address());
  int64_t expected = 0;
  for (const int signal : {SIGINT, SIGTERM}) {
    // Only a flush on the way out keeps this write.
    EXPECT_EQ(Must(table.Increment("r", "f", "n", 1,
                                   {.durability = Durability::kSkipWal})),
              ++expected);
    EXPECT_THAT(server.Stop(signal), testing::FieldsAre(0, "", ""));
    server.Start();
  }
  EXPECT_EQ(Must(table.Increment("r", "f", "n", 0)), expected);
}

TEST_F(StartTest, ItsFolderIsServedToOthersAndOutlivesIt) {
  ServerProcess server(folder);
  EXPECT_EQ(Must(NewTable(folder).Increment("r", "f", "n", 1)), 1);
  const auto add_one = [](const std::string& address) {
    return RunStoa({"shell", "--db", address}, "incr 't', 'r', 'f:n'").out;
  };
  EXPECT_EQ(add_one(server.address()), "COUNTER VALUE = 2\n");
  server.Stop(SIGKILL);  // Leaves its socket behind.
  EXPECT_EQ(add_one(folder), "COUNTER VALUE = 3\n");
  server.Start();
  EXPECT_EQ(add_one(folder), "COUNTER VALUE = 4\n");
}

TEST_F(StartTest, APortOrAFolderInUseIsRefused) {
  const ServerProcess server(folder);
  EXPECT_THAT(Refusal(temp / "other", {"--port", server.port()}),
              HasSubstr("port " + server.port() + " is in use"));
  EXPECT_FALSE(std::filesystem::exists(temp / "other"));
  EXPECT_THAT(Refusal(folder), HasSubstr(folder + " is in use"));
  STOA_EXPECT_OK(Must(Open(folder)).admin().ListTables());
}

// 127.1 is 127.0.0.1 in a spelling that is not known as loopback, so this test
// opens no port to the network.
TEST_F(StartTest, AnotherAddressNeedsInsecure) {
  EXPECT_THAT(Refusal(folder, {"--port", "0", "--bind", "127.1"}),
              HasSubstr("give --insecure"));
  EXPECT_FALSE(std::filesystem::exists(folder));
  const ServerProcess server(folder, {"--bind", "127.1", "--insecure"});
  STOA_EXPECT_OK(Open("stoa://127.0.0.1:" + server.port()));
}

TEST_F(StartTest, ShowsHealthAndMetricsOverHttpIfAsked) {
  EXPECT_EQ(ServerProcess(folder).http(), "");
  ServerProcess server(folder, {"--http-port", "0"});
  HttpClient client(server.http());
  EXPECT_EQ(client.Get("/readyz").status, 200);
  const Table table = NewTable(server.address());
  for (int i = 0; i < 3; ++i) STOA_EXPECT_OK(table.Increment("r", "f", "n", 1));
  const std::string counted = "\nstoa_region_requests_total 3\n";
  EXPECT_THAT(
      client.Get("/metrics").body,
      testing::AllOf(HasSubstr("\nstoa_regions 1\n"), HasSubstr(counted),
                     HasSubstr("\nstoa_master_active 1\n"),
                     testing::ContainsRegex("\nstoa_memstore_bytes [1-9]")));
  STOA_EXPECT_OK(Must(Open(folder)).admin().DisableTable("t"));
  EXPECT_THAT(
      client.Get("/metrics").body,
      testing::AllOf(HasSubstr("\nstoa_regions 0\n"), HasSubstr(counted)));

  const std::string taken = server.http().substr(server.http().find(':') + 1);
  EXPECT_THAT(Refusal(temp / "other", {"--port", "0", "--http-port", taken}),
              HasSubstr("port " + taken + " is in use"));
  EXPECT_FALSE(std::filesystem::exists(temp / "other"));
  EXPECT_THAT(server.Stop(SIGTERM), testing::FieldsAre(0, "", ""));
}

TEST_F(StartTest, BadOptionsNameTheirCause) {
  EXPECT_THAT(Refusal(folder, {"--port", "65536"}), HasSubstr("--port"));
  EXPECT_THAT(Refusal(folder, {"--port", "0", "--memory", "512"}),
              HasSubstr("at least 16MB"));
  EXPECT_THAT(Refusal("stoa://" + DeadPort().name()),
              HasSubstr("takes a folder"));
  EXPECT_FALSE(std::filesystem::exists(folder));
  std::ofstream(temp / "notes.txt") << "mine";
  EXPECT_THAT(Refusal(temp.path()), HasSubstr("is not a Stoa database"));
}

TEST_F(StartTest, ARefusedConnectionIsNotWaitedFor) {
  const DeadPort port;
  const auto database = Open("stoa://" + port.name(),
                             {.connect_timeout = absl::InfiniteDuration()});
  STOA_EXPECT_ERROR(database, kUnavailable, port.name());
  STOA_EXPECT_ERROR(database, kUnavailable, "Connection refused");
}

TEST_F(StartTest, ASilentPeerIsGivenUpOn) {
  const DeadPort port;
  port.AcceptConnections();
  STOA_EXPECT_ERROR(
      Open("stoa://" + port.name(), {.connect_timeout = absl::Seconds(1)}),
      kUnavailable, "no Stoa server answers at " + port.name());
}

TEST_F(StartTest, AnOversizedPutIsRefusedAndTheConnectionStaysUsable) {
  const ServerProcess server(folder);
  const Table table = NewTable(server.address());
  const auto put = [&](size_t bytes) {
    return table.Apply(RowMutation("r").Set("f", "q", std::string(bytes, 'x')));
  };
  const auto stored_bytes = [&] {
    return Must(table.Get("r")).value().Value("f", "q").value().size();
  };
  STOA_ASSERT_OK(put(1));
  STOA_EXPECT_ERROR(put(17 << 20), kInvalidArgument, "10485760");
  STOA_EXPECT_ERROR(put(limits::kRequestBytes + 1), kInvalidArgument, "limit");
  EXPECT_EQ(stored_bytes(), 1);
  STOA_ASSERT_OK(put(10 << 20));
  EXPECT_EQ(stored_bytes(), 10 << 20);
}

}  // namespace
}  // namespace stoa::test
