#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "adaggregator/files/csv_row.h"
#include "adaggregator/store/tables.h"
#include "adaggregator/text.h"
#include "tests/adaggregator/counts.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

class ReportTest : public testing::Test {
 protected:
  void Import() {
    std::ofstream(folder_ / "log")
        << "campaign,type,time\n"
           "a,impression,2024-03-01 11:00\n"
           "a,impression,2024-03-01 10:59\n"
           "a,impression,2024-03-01 10:00\n"
           "a,click,2024-03-01 10:30\n"
           "a_b,click,2024-03-01 10:30\n"
           "a1,impression,2024-03-02 00:00\n"
           "\"=広告,\nx\",impression,2024-02-29 23:59\n";
    ASSERT_EQ(RunAds({"import", "--db", db_, folder_ / "log"}).exit_code, 0);
  }

  apps::Finished Report(const std::vector<std::string>& more = {}) {
    return RunAds(Join({"report", "--db", db_}, more));
  }

  TempFolder folder_;
  const std::string db_ = folder_ / "db";
};

TEST_F(ReportTest, PrintsEachFormat) {
  Import();
  EXPECT_EQ("\n" + Report().out, R"(
campaign     hour                   impressions      clicks      ctr
=広告,\x0Ax  2024-02-29T23:00:00Z             1           0    0.00%
a            2024-03-01T10:00:00Z             2           1   50.00%
a            2024-03-01T11:00:00Z             1           0    0.00%
a1           2024-03-02T00:00:00Z             1           0    0.00%
a_b          2024-03-01T10:00:00Z             0           1        -
total                                         5           2   40.00%
)");
  EXPECT_EQ("\n" + Report({"--format=csv"}).out, R"(
campaign,hour,impressions,clicks,ctr
"'=広告,
x",2024-02-29T23:00:00Z,1,0,0.000000
a,2024-03-01T10:00:00Z,2,1,0.500000
a,2024-03-01T11:00:00Z,1,0,0.000000
a1,2024-03-02T00:00:00Z,1,0,0.000000
a_b,2024-03-01T10:00:00Z,0,1,
)");
  const auto json = nlohmann::json::parse(Report({"--format=json"}).out);
  EXPECT_EQ(json.at(0).at("campaign"), "=広告,\nx");
  EXPECT_EQ(json.at(1).at("ctr"), 0.5);
  EXPECT_TRUE(json.at(4).at("ctr").is_null());
}

TEST_F(ReportTest, KeepsToItsCampaignAndRange) {
  Import();
  const std::string header = "campaign,hour,impressions,clicks,ctr\n";
  const std::string ten = "a,2024-03-01T10:00:00Z,2,1,0.500000\n";
  const std::string eleven = "a,2024-03-01T11:00:00Z,1,0,0.000000\n";
  EXPECT_EQ(Report({"--format=csv", "--campaign=a"}).out,
            header + ten + eleven);
  EXPECT_EQ(
      Report({"--format=csv", "--campaign=a", "--to=2024-03-01T11:00Z"}).out,
      header + ten);
  EXPECT_EQ(Report({"--format=csv", "--from=2024-03-01T12:00+01:00",
                    "--to=2024-03-02"})
                .out,
            header + eleven);
  const apps::Finished cut =
      Report({"--format=csv", "--campaign=a", "--from=2024-03-01 10:30",
              "--to=2024-03-01 11:30"});
  EXPECT_EQ(cut.out, header + ten + eleven);
  EXPECT_THAT(cut.err, HasSubstr("shown whole"));
  EXPECT_THAT(Report({"--campaign=a_"}).err, HasSubstr("has no events"));
  EXPECT_THAT(Report({"--from=01/03/2024"}).err,
              HasSubstr("--from takes a time"));
  EXPECT_THAT(Report({"--from=2024-03-01", "--to=2024-03-01"}).err,
              HasSubstr("--to must be after"));
}

TEST_F(ReportTest, CreatesNeitherADatabaseNorATable) {
  EXPECT_EQ(Report().exit_code, 1);
  EXPECT_FALSE(std::filesystem::exists(db_));
  const Database database = Must(Open(db_, {.share = true}));
  EXPECT_THAT(Report().err, HasSubstr("holds no ad counts"));
  EXPECT_THAT(Must(database.admin().ListTables()), testing::IsEmpty());
}

TEST_F(ReportTest, RefusesAFormatOfAnotherVersion) {
  STOA_ASSERT_OK(Must(ads::Tables::Open({{db_}}, apps::Access::kWrite))
                     .sources.Increment("format", "info", "version", 1));
  EXPECT_THAT(Report().err, HasSubstr("format version 2"));
}

TEST(TextTest, StaysTextInASpreadsheetAndATerminal) {
  EXPECT_EQ(ads::CsvCell("@SUM(A1)"), "'@SUM(A1)");
  EXPECT_EQ(ads::CsvCell("-1+1"), "'-1+1");
  EXPECT_EQ(ads::CsvCell("-17"), "-17");
  EXPECT_EQ(ads::CsvCell(R"(a;="b")"), R"("a;=""b""")");
  EXPECT_EQ(ads::Displayable("é\x1B[2J\xC2\x9B\xFF"),
            R"(é\x1B[2J\xC2\x9B\xFF)");
}

// The check value of CRC-64/XZ.
TEST(TextTest, StoredFingerprintsNeverChange) {
  EXPECT_EQ(ads::Fingerprint("6789", ads::Fingerprint("12345")),
            0x995DC9BBDF1939FA);
}

}  // namespace
}  // namespace stoa::test
