#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ShellTest : public testing::Test {
 protected:
  std::string Output(const std::string& script) const {
    const apps::Finished finished = RunStoa({"shell", "--db", db}, script);
    EXPECT_EQ(finished.exit_code, 0) << script;
    EXPECT_EQ(finished.err, "");
    return finished.out;
  }
  std::string Error(const std::string& script) const {
    const apps::Finished finished = RunStoa({"shell", "--db", db}, script);
    EXPECT_EQ(finished.exit_code, 1) << script;
    return finished.err;
  }
  // "row=value" for each cell that a scan of 't' prints.
  std::string Scan(const std::string& options = "") const {
    std::vector<std::string> cells;
    const std::string output = Output("scan 't', {" + options + "}");
    for (absl::string_view line : absl::StrSplit(output, '\n')) {
      if (!absl::ConsumePrefix(&line, " ")) continue;
      cells.push_back(absl::StrCat(line.substr(0, line.find(' ')),
                                   line.substr(line.rfind('='))));
    }
    return absl::StrJoin(cells, " ");
  }

  TempFolder temp;
  std::string db = temp / "data";
};

// The parameter says whether a server runs the database.
class EitherWayTest : public ShellTest,
                      public testing::WithParamInterface<bool> {
 protected:
  EitherWayTest() {
    if (GetParam()) db = server_.emplace(db).address();
  }

 private:
  std::optional<ServerProcess> server_;
};
INSTANTIATE_TEST_SUITE_P(Shell, EitherWayTest, testing::Bool());

TEST_P(EitherWayTest, PrintsAsHBaseDoes) {
  EXPECT_EQ(Output(R"(
create 't', 'f', {NAME => 'n'}, SPLITS => ['m']
list
put 't', 'a', 'f:q', 'one', 1574553600123
put 't', "z\x00", 'f:', "\e[2J\n", 0
flush 't'
get 't', 'a'
get 't', 'missing'
scan 't'
incr 't', 'c', 'n:hits'
incr 't', 'c', 'n:hits', -10
get_counter 't', 'c', 'n:hits'
append 't', 'a', 'f:q', ' more'
count 't'
exit
never run
)"),
            R"(Created table t
TABLE
t
1 row(s)
COLUMN  CELL
 f:q timestamp=2019-11-24T00:00:00.123, value=one
1 row(s)
COLUMN  CELL
0 row(s)
ROW  COLUMN+CELL
 a column=f:q, timestamp=2019-11-24T00:00:00.123, value=one
 z\x00 column=f:, timestamp=1970-01-01T00:00:00.000, value=\x1B[2J\x0A
2 row(s)
COUNTER VALUE = 1
COUNTER VALUE = -9
COUNTER VALUE = -9
CURRENT VALUE = one more
3 row(s)
)");
}

TEST_P(EitherWayTest, ScanOptionsAndDeletes) {
  Output(R"(create 't', {NAME => 'f', VERSIONS => 3}, 'g', SPLITS => ['b']
put 't', 'a', 'f:q', 'old', 1; put 't', 'a', 'f:q', 'new', 2
put 't', 'b', 'f:q', 'x', 3; put 't', 'bb', 'g:q', 'y', 4
put 't', 'c', 'f:q', 'z', 5)");
  EXPECT_EQ(Scan(), "a=new b=x bb=y c=z");
  EXPECT_EQ(Scan("STARTROW => 'b', STOPROW => 'c'"), "b=x bb=y");
  EXPECT_EQ(Scan("STARTROW => 'bb', STOPROW => 'a', REVERSED => true"),
            "bb=y b=x");
  EXPECT_EQ(Scan("ROWPREFIXFILTER => 'b', COLUMNS => ['g']"), "bb=y");
  EXPECT_EQ(Scan("LIMIT => 1, VERSIONS => 3"), "a=new a=old");
  EXPECT_EQ(Scan("TIMERANGE => [3, 5]"), "b=x bb=y");
  EXPECT_EQ(Scan("TIMESTAMP => 1, CACHE => 100"), "a=old");
  EXPECT_EQ(Scan(R"-(FILTER => "ValueFilter(=, 'binary:z')")-"), "c=z");

  Output(
      "delete 't', 'a', 'f:q'; deleteall 't', 'b'; deleteall 't', 'bb', 'f'\n"
      "deleteall 't', 'c', 'f:q'");
  EXPECT_EQ(Scan(), "a=old bb=y");
  EXPECT_THAT(Scan("RAW => true"), HasSubstr("c=DeleteColumn"));
  Output("compact 't'; major_compact 't'");
  EXPECT_EQ(Scan("RAW => true, VERSIONS => 9"), "a=old bb=y");
  EXPECT_THAT(Output("list_regions 't'"),
              AllOf(HasSubstr("from '' to 'b'\n on local, locality 1.00"),
                    HasSubstr("\n f: 1 file(s)"), HasSubstr("2 row(s)")));
}

TEST_P(EitherWayTest, SplitsAndMergesRegions) {
  Output(R"(create 't', 'f'
put 't', 'a', 'f:q', '1'; put 't', 'z', 'f:q', '2'
split 't', 'm')");
  EXPECT_THAT(Output("list_regions 't'"),
              AllOf(HasSubstr("Region 3 from '' to 'm'"),
                    HasSubstr("Region 4 from 'm' to ''")));
  EXPECT_THAT(Error("split 't', 'm'"), HasSubstr("starts at 'm' already"));
  EXPECT_THAT(Error("merge_region 2, 3"), HasSubstr("there is no region 2"));
  EXPECT_THAT(Error("move 3"), HasSubstr("no other server"));
  EXPECT_THAT(Error("drain 'far:1'"), HasSubstr("there are local"));
  Output("merge_region 4, 3; balance_switch false");
  EXPECT_EQ(Scan(), "a=1 z=2");
  EXPECT_EQ(Output("balancer; status"),
            "Moved 0 region(s)\n"
            "Active master local, balancer off, 1 region server(s)\n"
            " local: 1 region(s) and meta\n");
  EXPECT_EQ(RunStoa({"check", "--db", db}).exit_code, 0);
}

TEST_P(EitherWayTest, ManagesTables) {
  Output(R"(create_namespace 'ns'
create 'ns:t', {NAME => 'f', TTL => 600}, 'old'
put 'ns:t', 'r', 'f:q', 'v'
alter 'ns:t', {NAME => 'f', VERSIONS => 5}, 'new', DURABILITY => 'SYNC_WAL'
alter 'ns:t', NAME => 'old', METHOD => 'delete')");
  EXPECT_THAT(
      Output("describe 'ns:t'"),
      AllOf(HasSubstr("is ENABLED"), HasSubstr("TTL => '600', VERSIONS => '5'"),
            HasSubstr("DURABILITY => 'SYNC_WAL'"), HasSubstr("'new'"),
            Not(HasSubstr("'old'"))));
  EXPECT_THAT(Output("list_namespace"), HasSubstr("\nns\n"));
  EXPECT_THAT(Error("drop 'ns:t'"), HasSubstr("disable it first"));
  EXPECT_THAT(Error("disable 'ns:t'; count 'ns:t'"), HasSubstr("disabled"));
  EXPECT_EQ(
      Output("enable 'ns:t'; count 'ns:t'; truncate 'ns:t'; count 'ns:t'"),
      "1 row(s)\n0 row(s)\n");
  EXPECT_EQ(Output("exists 'ns:t'; disable 'ns:t'; drop 'ns:t'; exists 'ns:t'\n"
                   "drop_namespace 'ns'"),
            "Table ns:t does exist\nTable ns:t does not exist\n");
}

TEST_P(EitherWayTest, AScriptStopsAtItsFirstError) {
  EXPECT_THAT(Error("create 't', 'f'\nput 't', 'a', 'f:q', 'v'\n"
                    "put 't', 'b', 'nope:q', 'v'\nput 't', 'c', 'f:q', 'v'"),
              AllOf(HasSubstr("<stdin>:3:1: "), HasSubstr("nope")));
  EXPECT_EQ(Scan(), "a=v");
  EXPECT_THAT(Error("scan 'other'"),
              AllOf(HasSubstr(":1:6: "), HasSubstr("other")));
  EXPECT_THAT(Error("scan 't', {\n  LIMT => 1}"),
              HasSubstr(":2:3: unknown option LIMT"));
  EXPECT_THAT(Error("scan 't', {\nLIMIT => 1,"),
              HasSubstr(":2:12: expected a value"));
  EXPECT_THAT(Error("sacn 't'"), HasSubstr("unknown command 'sacn'"));
  EXPECT_THAT(Error("put 't', 'a'"), HasSubstr("too few arguments"));
  EXPECT_THAT(Error("incr 't', 'a', 'f:q'"), HasSubstr("not a long"));
  EXPECT_THAT(Error("get_counter 't', 'a', 'f:q'"), HasSubstr("8 bytes"));
}

TEST_F(ShellTest, OnlyCreatingMakesADatabase) {
  for (const char* script : {"list", "scan 't'", "put 't', 'r', 'f:q', 'v'"}) {
    EXPECT_THAT(Error(script), HasSubstr(db + ": there is no database"));
  }
  EXPECT_THAT(Output("help; help 'scan'"),
              AllOf(HasSubstr("major_compact"), HasSubstr("STARTROW")));
  EXPECT_FALSE(std::filesystem::exists(db));
  db = "localhost:port";
  EXPECT_THAT(Error("list"), HasSubstr("stoa://host:port"));
}

TEST_F(ShellTest, ReadsAFileAsWindowsSavesIt) {
  const std::string file = temp / "script";
  std::ofstream(file)
      << "\uFEFFcreate 't',\r\n\t'f' \r\n\r\nput 't', 'r', 'f:q', 'é'\r\n";
  EXPECT_EQ(RunStoa({"shell", "--db", db, file}).exit_code, 0);
  EXPECT_EQ(Scan(), R"(r=\xC3\xA9)");
  EXPECT_THAT(RunStoa({"shell", "--db", db, file + "2"}).err,
              HasSubstr("cannot open " + file));
}

TEST_F(ShellTest, ALoneCarriageReturnEndsALine) {
  EXPECT_EQ(Output("# comment\rcreate 't', 'f'\r"), "Created table t\n");
  EXPECT_THAT(Error("list\r\r\noops"), HasSubstr(":3:1: "));
}

TEST_F(ShellTest, OnATerminalItGoesOnAfterAnError) {
  const apps::Finished finished = Must(apps::Subprocess::Run(
      {"script", "-qec", R"(exec "$STOA" shell --db "$DB")", "/dev/null"},
      {.input = "oops\ncreate 't',\n'f'\nexit\n",
       .environment = {
           {"STOA", kStoaProgram}, {"DB", db}, {"SHELL", "/bin/sh"}}}));
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("stoa> "), HasSubstr("ERROR: unknown command"),
                    HasSubstr("Created table t"), HasSubstr("Took ")));
}

}  // namespace
}  // namespace stoa::test
