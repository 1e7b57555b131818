#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "adaggregator/text.h"
#include "tests/adaggregator_reports/fixture.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr char kEvents[] =
    "a,impression,2024-03-01 11:00\n"
    "a,impression,2024-03-01 10:59\n"
    "a,impression,2024-03-01 10:00\n"
    "a,click,2024-03-01 10:30\n"
    "a_b,click,2024-03-01 10:30\n"
    "a1,impression,2024-03-02 00:00\n"
    "\"=広告,\nx\",impression,2024-02-29 23:59\n";

class ReportCommandTest : public DataSetFixture {};

TEST_F(ReportCommandTest, PrintsEachFormat) {
  Import(kEvents);
  EXPECT_EQ("\n" + RunReport().out, R"(
campaign     hour                   impressions      clicks      ctr
=広告,\x0Ax  2024-02-29T23:00:00Z             1           0    0.00%
a            2024-03-01T10:00:00Z             2           1   50.00%
a            2024-03-01T11:00:00Z             1           0    0.00%
a1           2024-03-02T00:00:00Z             1           0    0.00%
a_b          2024-03-01T10:00:00Z             0           1        -
total                                         5           2   40.00%

The counts are complete for what was imported; the newest event is of 2024-03-02T00:00:00Z.
)");
  EXPECT_EQ("\n" + RunReport({"--format=csv"}).out, R"(
campaign,hour,impressions,clicks,ctr
"'=広告,
x",2024-02-29T23:00:00Z,1,0,0.000000
a,2024-03-01T10:00:00Z,2,1,0.500000
a,2024-03-01T11:00:00Z,1,0,0.000000
a1,2024-03-02T00:00:00Z,1,0,0.000000
a_b,2024-03-01T10:00:00Z,0,1,
)");
  const auto json = nlohmann::json::parse(RunReport({"--format=json"}).out);
  EXPECT_EQ(json["rows"].at(0)["campaign"], "=広告,\nx");
  EXPECT_EQ(json["rows"].at(1), R"({"campaign": "a", "ctr": 0.5, "clicks": 1,
      "hour": "2024-03-01T10:00:00Z", "impressions": 2})"_json);
  EXPECT_TRUE(json["rows"].at(4)["ctr"].is_null());
  EXPECT_EQ(json["total"]["impressions"], 5);
}

TEST_F(ReportCommandTest, TakesEachOption) {
  Import(kEvents);
  EXPECT_EQ(RunReport({"--format=csv", "--campaign=a",
                       "--from=2024-03-01 11:00", "--to=2024-03-01T13:00Z"})
                .out,
            "campaign,hour,impressions,clicks,ctr\n"
            "a,2024-03-01T11:00:00Z,1,0,0.000000\n"
            "a,2024-03-01T12:00:00Z,0,0,\n");
  EXPECT_EQ(
      RunReport({"--format=csv", "--sum", "--by=day", "--time-zone=-08:00"})
          .out,
      "campaign,day,impressions,clicks,ctr\n"
      ",2024-02-29,1,0,0.000000\n"
      ",2024-03-01,4,2,0.500000\n");
  EXPECT_THAT(RunReport({"--top=2", "--rank=clicks"}).out,
              StartsWith("campaign   impressions      clicks      ctr\n"
                         "a                    3           1   33.33%\n"
                         "a_b                  0           1        -\n"
                         "total                3           2   66.67%\n"));
  EXPECT_THAT(RunReport({"--campaign=a_"}).err, HasSubstr("has no events"));
  const apps::Finished cut = RunReport({"--to=2024-03-01 10:30"});
  EXPECT_EQ(cut.exit_code, 1);
  EXPECT_EQ(cut.out, "");
  EXPECT_THAT(cut.err, HasSubstr("--to '2024-03-01 10:30' cuts through"));
}

TEST_F(ReportCommandTest, FollowsTheRemedyForAZoneThatCuts) {
  const std::string events =
      "a,impression,2024-03-01T23:59+05:30\n"
      "a,click,2024-03-02T00:01+05:30\n";
  Import(events);
  EXPECT_THAT(RunReport({"--time-zone=Asia/Kolkata"}).err,
              HasSubstr("into a new --table with --align-to +05:30"));
  Import(events, {"--table=in", "--align-to=+05:30"});
  EXPECT_EQ(RunReport({"--table=in", "--time-zone=Asia/Kolkata", "--by=day",
                       "--format=csv"})
                .out,
            "campaign,day,impressions,clicks,ctr\n"
            "a,2024-03-01,1,0,0.000000\n"
            "a,2024-03-02,0,1,\n");
  EXPECT_THAT(RunReport({"--table=in"}).out, HasSubstr("2024-03-01T17:30:00Z"));
  EXPECT_THAT(RunReport({"--table=in", "--by=day"}).err,
              HasSubstr("a zone such as Asia/Kolkata"));
}

TEST_F(ReportCommandTest, EachFormatSaysHowFarTheCountsAreComplete) {
  const auto expect = [&](const char* state, const char* words) {
    EXPECT_THAT(RunReport().out, HasSubstr(words));
    const apps::Finished csv = RunReport({"--format=csv"});
    EXPECT_EQ(csv.out, "campaign,hour,impressions,clicks,ctr\n");
    EXPECT_THAT(csv.err, HasSubstr(words));
    const auto json = nlohmann::json::parse(RunReport({"--format=json"}).out);
    EXPECT_EQ(json["completeness"]["state"], state);
    EXPECT_EQ(json["completeness"]["as_of"], "2024-03-02T00:00:05Z");
  };
  SavePartition([](auto& /*partition*/) {});
  expect("complete", "complete as of 2024-03-02T00:00:05Z");
  SavePartition([](auto& partition) { partition.end = 107; });
  expect("behind", "7 offsets behind Kafka");
  SavePartition([](auto& partition) { partition.lost = {{10, 15}}; });
  expect("incomplete", "incomplete: topic ads partition 0 lost 5 offsets");
}

TEST_F(ReportCommandTest, ReadersCreateNeitherADatabaseNorATable) {
  EXPECT_THAT(RunReport().err, HasSubstr("'import' or 'consume'"));
  EXPECT_THAT(Must(database().admin().ListTables()), testing::IsEmpty());
  const std::string typo = address() + "x";
  for (const char* name : {"report", "serve"}) {
    std::vector<std::string> command = Command(name, {});
    command.back() = typo;
    EXPECT_EQ(Must(apps::Subprocess::Run(command)).exit_code, 1);
    EXPECT_FALSE(std::filesystem::exists(typo));
  }
}

TEST_F(ReportCommandTest, RefusesAFormatOfAnotherVersion) {
  STOA_ASSERT_OK(
      tables().sources.Increment("format", "info", "app.version", 1));
  EXPECT_THAT(RunReport().err, HasSubstr("format version 2"));
}

TEST(TextTest, StaysTextInATerminal) {
  EXPECT_EQ(ads::Displayable("é\x1B[2J\xC2\x9B\xFF"),
            R"(é\x1B[2J\xC2\x9B\xFF)");
}

// The check value of CRC-64/XZ.
TEST(TextTest, StoredFingerprintsNeverChange) {
  using apps::Fingerprint;
  EXPECT_EQ(Fingerprint("6789", Fingerprint("12345")), 0x995DC9BBDF1939FA);
}

}  // namespace
}  // namespace stoa::test
