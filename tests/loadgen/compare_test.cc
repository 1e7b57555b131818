#include <csignal>
#include <filesystem>

#include "absl/strings/match.h"
#include "loadgen/compare/results.h"
#include "tests/loadgen/program.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_folder.h"

namespace stoa::loadgen {
namespace {

using ::testing::ElementsAre;

TEST(ScoreTest, MedianAndSpread) {
  const Score odd = {.rates = {30, 10, 20}};
  EXPECT_EQ(odd.Median(), 20);
  EXPECT_EQ(odd.Spread(), 1);
  EXPECT_EQ((Score{.rates = {40, 10, 20, 1000}}).Median(), 30);
}

TEST(ResultsTest, TextHasBothSidesAndTheRatio) {
  const Result result = {.workload = {.name = "get"},
                         .stoa = {.rates = {90, 100, 110}},
                         .peer = {{4, 256}, {40}}};
  EXPECT_THAT(FormatText("hbase", {result}),
              testing::ContainsRegex("get +ops/s +100 +20% +40 +0% +2.50x +256 "
                                     "in flight from 4 threads"));
}

// Runs a tiny comparison, checks its shape and returns its workloads.
std::vector<std::string> CompareWith(
    const std::string& peer, const std::vector<std::string>& only = {}) {
  const test::TempFolder folder;
  std::vector<std::string> command = {
      "compare",  "--peer",   peer,        "--records", "2000",
      "--rounds", "2",        "--seconds", "0.1",       "--warm-up",
      "0.5",      "--memory", "512MB",     "--folder",  folder.path()};
  for (const std::string& workload : only)
    command.push_back("--only=" + workload);
  std::vector<std::string> workloads;
  for (const nlohmann::json& row : RunForJson(command)) {
    SCOPED_TRACE(row.dump());
    workloads.push_back(row["workload"]);
    EXPECT_EQ(row["peer_name"], peer);
    EXPECT_GT(row["stoa"], 0);
    EXPECT_GT(row["peer"], 0);
    EXPECT_DOUBLE_EQ(row["ratio"].get<double>(),
                     row["stoa"].get<double>() / row["peer"].get<double>());
    EXPECT_EQ(row["stoa_rounds"].size(), 2);
    EXPECT_EQ(row["peer_rounds"].size(), 2);
    EXPECT_EQ(row.value("disk", 0.0) > 0,
              absl::StartsWith(workloads.back(), "file-write"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  return workloads;
}

class RocksDbTest : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(STOA_PROGRAM_DIR "/loadgen-rocksdb")) {
      GTEST_SKIP() << "RocksDB was not found when this was built";
    }
  }
};

TEST_F(RocksDbTest, Compare) {
  EXPECT_THAT(CompareWith("rocksdb"),
              ElementsAre("get", "put", "short-scan", "full-scan"));
}

TEST_F(RocksDbTest, ASignalEndsTheComparisonAndLeavesNoData) {
  const test::TempFolder folder;
  auto compare = test::Must(apps::Subprocess::Start(
      {kLoadgen, "compare", "--peer", "rocksdb", "--only", "get", "--records",
       "100", "--seconds", "600", "--folder", folder.path()}));
  ASSERT_TRUE(test::Eventually(
      [&] { return absl::StrContains(compare.err(), "measuring get"); }));
  compare.Signal(SIGINT);
  ExpectFailure(test::Must(compare.Wait()), "interrupted");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

// The stage `ads` of scripts/test.sh runs ad-counts, which starts four more
// JVMs.
TEST(JvmHBaseTest, Compare) {
  const std::vector<std::string> workloads = {"get", "put", "increment-hot",
                                              "increment-spread", "ycsb-a"};
  EXPECT_EQ(CompareWith("hbase", workloads), workloads);
}

TEST(JvmHBaseTest, CompareFiles) {
  const std::vector<std::string> workloads = {"file-stat", "file-list",
                                              "file-read-1m", "file-write-1m"};
  EXPECT_EQ(CompareWith("hbase", workloads), workloads);
}

TEST(CompareTest, RefusesBadArguments) {
  const test::TempFolder folder;
  ExpectFailure(
      RunLoadgen({"compare", "--peer", "rocksdb", "--only", "ycsb-a"}),
      "there are get, put, short-scan, full-scan");
  ExpectFailure(RunLoadgen({"compare", "--folder", folder / "missing"}),
                "cannot make a folder in " + folder / "missing");
}

}  // namespace
}  // namespace stoa::loadgen
