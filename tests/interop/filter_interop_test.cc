// Replays the writes and the reads that FilterPeer.java gave to real HBase.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "apps/subprocess.h"
#include "tests/filters/local_table.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

constexpr char kPeers[] = STOA_SOURCE_DIR "/scripts/peers/peers.sh";
constexpr char kProgram[] = STOA_SOURCE_DIR "/tests/interop/FilterPeer.java";
// Enough to fetch HBase's jars on a busy machine.
constexpr absl::Duration kPatience = absl::Minutes(10);
constexpr int kReads = 4000;

using Fields = std::vector<std::string>;

Fields ParseLine(const std::string& line) {
  Fields fields;
  for (const absl::string_view field : absl::StrSplit(line, '\t')) {
    EXPECT_TRUE(absl::CUnescape(field, &fields.emplace_back()));
  }
  return fields;
}

// "family" or "family:qualifier".
Column ParseColumn(absl::string_view text) {
  Column column = {std::string(text.substr(0, 1))};
  if (text.size() > 1) column.qualifier = std::string(text.substr(2));
  return column;
}

void AppendRow(const Row& row, std::string& answer) {
  for (const Cell cell : row) {
    absl::StrAppendFormat(&answer, "%s %s:%s %d %s;", cell.row(), cell.family(),
                          cell.qualifier(), cell.timestamp(), cell.value());
  }
}

// The fields: kind, start, stop, versions, from, to, columns, filter.
std::string Answer(const LocalTable& table, const Fields& read) {
  CellSpec cells = {.versions = std::stoi(read[3]),
                    .time = {std::stoll(read[4]), std::stoll(read[5])},
                    .filter = Must(Filter::Parse(read[7]))};
  for (const absl::string_view column :
       absl::StrSplit(read[6], ' ', absl::SkipEmpty())) {
    cells.columns.push_back(ParseColumn(column));
  }
  std::string answer;
  if (read[0] == "GET") {
    AppendRow(Must(table->Get(read[1], cells)).value_or(Row()), answer);
    return answer;
  }
  for (const absl::StatusOr<Row>& row : table->Scan({.start = read[1],
                                        .stop = read[2],
                                        .reverse = read[0] == "REVERSE",
                                        .columns = cells.columns,
                                        .versions = cells.versions,
                                        .time = cells.time,
                                        .filter = cells.filter})) {
    AppendRow(Must(row), answer);
  }
  return answer;
}

// Returns how many of the answers had cells.
int Replay(const std::string& path) {
  const LocalTable table(
      {{.name = "f", .max_versions = 4},
       {.name = "g", .max_versions = 4, .block_bytes = 64},
       {.name = "h", .max_versions = 4, .mob = true, .mob_threshold_bytes = 1}},
      {"b", "c"});
  int with_cells = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const Fields fields = ParseLine(line);
    if (fields[0] == "flush") {
      table.Flush();
    } else if (fields[0] == "put") {
      const Column column = ParseColumn(fields[2]);
      STOA_EXPECT_OK(table->Apply(RowMutation(fields[1]).Set(
          column.family, column.qualifier.value_or(""), fields[4],
          std::stoll(fields[3]))));
    } else {
      const std::string& expected = fields.back();
      with_cells += !expected.empty();
      EXPECT_EQ(Answer(table, fields), expected)
          << line.substr(0, line.rfind('\t'));
    }
  }
  return with_cells;
}

TEST(FilterInteropTest, RandomReadsGetHBasesAnswers) {
  const TempFolder folder;
  apps::Subprocess hbase =
      Must(apps::Subprocess::Start({kPeers, "run", "hbase", folder / "hbase"}));
  const std::string zookeeper =
      Must(hbase.WaitUntilReady(kPatience)).at("zookeeper");
  const char* seed = std::getenv("STOA_SEED");
  const apps::Finished asked = Must(apps::Subprocess::Run(
      {kPeers, "java", "-XX:TieredStopAtLevel=1", kProgram, zookeeper,
       seed != nullptr ? seed : "1", absl::StrCat(kReads), folder / "reads"},
      {}, kPatience));
  ASSERT_EQ(asked.exit_code, 0) << asked.err;
  EXPECT_GT(Replay(folder / "reads"), kReads / 3);
}

}  // namespace
}  // namespace stoa::test
