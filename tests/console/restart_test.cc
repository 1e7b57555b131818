// A server is stopped again and again under a remote client's load.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "stoa/database.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

constexpr int kWriters = 24;
constexpr int kRestarts = 6;
constexpr int kRoundsBetweenRestarts = 500;

// What one writer was told.
struct Acknowledged {
  std::map<std::string, std::string> rows;
  std::vector<int64_t> counts;
};

// The client rides out each restart, so no call may fail.
absl::Status WriteOneRound(const Table& table, int writer, Acknowledged& told) {
  const std::string row =
      absl::StrCat(told.rows.size() % 10, "/", told.rows.size(), "/", writer);
  const std::string value = row + std::string(100, '.');
  STOA_RETURN_IF_ERROR(
      table.Apply(RowMutation(row).IfAbsent("f", "q").Set("f", "q", value)));
  told.rows[row] = value;
  STOA_ASSIGN_OR_RETURN(const int64_t count,
                        table.Increment("hot", "n", "", 1));
  told.counts.push_back(count);
  return absl::OkStatus();
}

std::map<std::string, std::string> ReadRows(const Table& table) {
  std::map<std::string, std::string> rows;
  for (const absl::StatusOr<Row>& row : table.Scan({.columns = {{"f"}}})) {
    rows.emplace(Must(row).key(), Must(row).Value("f", "q").value());
  }
  return rows;
}

using RestartTest = testing::TestWithParam<int>;

TEST_P(RestartTest, AcknowledgedWritesStayAndRetriesCountOnce) {
  const TempFolder temp;
  ServerProcess server(temp.path());
  const Database database = Must(Open(server.address()));
  // Small enough for the signal to meet flushes and compactions.
  STOA_ASSERT_OK(database.admin().CreateTable(
      {.name = "t", .families = {{"f"}, {"n"}}, .flush_bytes = 64 << 10},
      {"5"}));
  const Table table = Must(database.OpenTable("t"));

  std::atomic<int64_t> rounds = 0;
  std::vector<Acknowledged> told(kWriters);
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++rounds) {
        STOA_ASSERT_OK(WriteOneRound(table, writer, told[writer]));
      }
    });
  }
  for (int restart = 0; restart < kRestarts; ++restart) {
    const int64_t goal = rounds + kRoundsBetweenRestarts;
    ASSERT_TRUE(Eventually([&] { return rounds >= goal || HasFailure(); }));
    EXPECT_EQ(server.Stop(GetParam()).exit_code,
              GetParam() == SIGKILL ? 128 + SIGKILL : 0);
    server.Start();
  }
  writers.clear();
  server.Stop(GetParam());
  server.Start();

  Acknowledged all;
  for (Acknowledged& each : told) {
    all.rows.merge(each.rows);
    all.counts.insert(all.counts.end(), each.counts.begin(), each.counts.end());
  }
  std::ranges::sort(all.counts);
  std::vector<int64_t> each_once(rounds);
  std::iota(each_once.begin(), each_once.end(), 1);
  EXPECT_EQ(all.counts, each_once);
  EXPECT_EQ(Must(table.Increment("hot", "n", "", 0)), rounds);
  EXPECT_TRUE(ReadRows(table) == all.rows);
}

INSTANTIATE_TEST_SUITE_P(Signals, RestartTest,
                         testing::Values(SIGKILL, SIGTERM));

}  // namespace
}  // namespace stoa::test
