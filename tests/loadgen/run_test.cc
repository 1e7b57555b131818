#include "loadgen/workload/workload.h"
#include "stoa/database.h"
#include "tests/loadgen/program.h"
#include "tests/support/temp_folder.h"

namespace stoa::loadgen {
namespace {

using test::Must;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class RunTest : public testing::Test {
 protected:
  std::vector<std::string> Command(absl::string_view workload,
                                   const std::vector<std::string>& more = {}) {
    std::vector<std::string> words = {"run", std::string(workload), "--db",
                                      db_,   "--records",           "200"};
    if (workload != "load") {
      words.insert(words.end(), {"--seconds", "0.1", "--warm-up", "0"});
    }
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Table OpenTable(absl::string_view name) {
    return Must(Must(Open(db_)).OpenTable(name));
  }

  const test::TempFolder folder_;
  std::string db_ = folder_ / "db";
};

TEST_F(RunTest, EveryWorkloadRunsBlocking) {
  for (const Workload& workload : AllWorkloads()) {
    const nlohmann::json report =
        RunForJson(Command(workload.name, {"--threads", "2"}));
    SCOPED_TRACE(report.dump());
    EXPECT_EQ(report["workload"], std::string(workload.name));
    EXPECT_EQ(report["in_flight"], 0);
    EXPECT_GT(report["throughput"], 0);
    EXPECT_GT(report["latency_us"]["p50"], 0);
    EXPECT_LE(report["latency_us"]["p50"], report["latency_us"]["p99.99"]);
  }
}

TEST_F(RunTest, TheCountersHoldWhatWasReported) {
  int64_t operations = 0;
  for (int run = 0; run < 2; ++run) {
    const nlohmann::json report = RunForJson(Command("increment-spread"));
    EXPECT_EQ(report["in_flight"], 256);
    operations += report["operations"].get<int64_t>();
  }
  const Totals totals = Must(
      OpenTable("loadgen_200_counters").Aggregate(AggregateKind::kCounters));
  EXPECT_EQ(totals.rows, 200);
  EXPECT_EQ(totals.sum, operations);
}

TEST_F(RunTest, RunsAgainstAServer) {
  auto server = Must(apps::Subprocess::Start(
      {STOA_PROGRAM_DIR "/stoa", "start", "--data", db_, "--port", "0"}));
  db_ = "stoa://" + Must(server.WaitUntilReady())["grpc"];
  const apps::Finished finished = RunLoadgen(Command("ycsb-a"));
  EXPECT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_THAT(finished.out, ContainsRegex("throughput +[1-9][0-9]* ops/s"));
  EXPECT_THAT(finished.out, HasSubstr("p99.99="));
  ExpectFailure(RunLoadgen(Command("load", {"--memory", "1GB"})),
                "--memory is for a database in a folder");
}

TEST_F(RunTest, LoadWritesEveryRowAndReportsStallAndMemory) {
  const nlohmann::json report = RunForJson(
      Command("load", {"--value-bytes", "3000", "--memory", "64MB"}));
  EXPECT_EQ(report["rows"], 200);
  EXPECT_GT(report["longest_stall_seconds"], 0);
  EXPECT_LE(report["longest_stall_seconds"], report["seconds"]);
  EXPECT_GT(report["peak_memory_bytes"], 1 << 20);
  int rows = 0;
  for (const auto& row : OpenTable("loadgen_200x1x3000").Scan()) {
    EXPECT_EQ(Must(row).Value(kFamily, "field0").value().size(), 3000);
    ++rows;
  }
  EXPECT_EQ(rows, 200);
}

TEST_F(RunTest, ALostRowFailsTheRun) {
  RunForJson(Command("load"));
  STOA_ASSERT_OK(OpenTable("loadgen_200x1x100")
                     .Apply(RowMutation(RowKey(7).str()).DeleteRow()));
  const apps::Finished finished = RunLoadgen(Command("full-scan", {"--json"}));
  ExpectFailure(finished, "missing");
  const auto report = nlohmann::json::parse(finished.out);
  EXPECT_EQ(report["errors"], 0);
  EXPECT_EQ(report["missing_rows"], report["operations"]);
}

TEST_F(RunTest, LeavesAnothersTableAlone) {
  const TableSchema schema = {"loadgen_200x1x100", {{.name = "mine"}}};
  STOA_ASSERT_OK(Must(Open(db_)).admin().CreateTable(schema));
  ExpectFailure(RunLoadgen(Command("put")), "is not loadgen's");
  ExpectFailure(RunLoadgen(Command("load")), "is not loadgen's");
  const Database database = Must(Open(db_));
  EXPECT_EQ(Must(database.admin().DescribeTable(schema.name)).schema, schema);
}

TEST_F(RunTest, RefusesBadArguments) {
  ExpectFailure(RunLoadgen(Command("ycsb-z")), "ycsb-z");
  ExpectFailure(RunLoadgen(Command("get", {"--threads", "0"})), "--threads");
  ExpectFailure(RunLoadgen(Command("full-scan", {"--in-flight", "8"})),
                "--in-flight");
}

}  // namespace
}  // namespace stoa::loadgen
