#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "adaggregator/store/tables.h"
#include "apps/sink/progress.h"
#include "tests/adaggregator/counts.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

std::string Lines(const std::vector<std::string>& lines) {
  return absl::StrJoin(lines, "\n") + "\n";
}

class ImportTest : public testing::Test {
 protected:
  void Write(const std::string& text, std::ios::openmode mode = std::ios::out) {
    std::ofstream(log_, mode) << text;
  }

  // What it prints, on either output.
  std::string Import(int exit_code, const std::vector<std::string>& more = {}) {
    const apps::Finished run =
        RunAds(Join({"import", "--db", db_, log_}, more));
    EXPECT_EQ(run.exit_code, exit_code) << run.err;
    return run.out + run.err;
  }

  TempFolder folder_;
  std::string db_ = folder_ / "db";
  std::string log_ = folder_ / "log";
  EventMaker events_{20};
};

// ZOZO's Open Bandit Dataset.
TEST_F(ImportTest, CountsTheOpenBanditLogsExactly) {
  Counts expected;
  std::vector<std::string> command = {
      "import",  "--db",         db_,         "--campaign-field",
      "item_id", "--time-field", "timestamp", "--click-flag-field",
      "click"};
  for (const char* name :
       {"bts_men", "bts_women", "random_men", "random_women"}) {
    command.push_back(absl::StrCat(kSharedData, "/obd/", name, ".csv"));
    const std::vector<std::string> lines = ReadLines(command.back());
    if (lines.empty()) GTEST_SKIP() << command.back() << " is absent";
    for (size_t i = 1; i < lines.size(); ++i) {
      const std::vector<std::string> cells = absl::StrSplit(lines[i], ',');
      const std::string& time = cells[1];
      ASSERT_TRUE(time.ends_with("+00:00"));
      auto& [impressions, clicks] = expected[{
          cells[2], time.substr(0, 10) + "T" + time.substr(11, 2) + ":00:00Z"}];
      ++impressions;
      clicks += std::stoi(cells[4]);
    }
  }
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(RunAds(command).exit_code, 0);
    EXPECT_EQ(ReportedCounts(db_), expected);
  }
}

TEST_F(ImportTest, CountsThePlistaLogExactly) {
  const PlistaLog plista;
  if (plista.lines.empty()) GTEST_SKIP() << plista.path << " is absent";
  log_ = plista.path;
  EXPECT_THAT(Import(0, plista.mapping),
              HasSubstr("counted 864 (impression=864 click=0), ignored 136 "
                        "(recommendation_request=136), rejected 0"));
  EXPECT_EQ(ReportedCounts(db_), plista.Count());
}

TEST_F(ImportTest, AFileCountsOnceUnderAnyName) {
  const std::vector<std::string> lines = events_.Make(100);
  Write(Lines(lines));
  EXPECT_THAT(Import(0), HasSubstr("counted 100 "));
  EXPECT_THAT(Import(0), HasSubstr("skipped 100 already read"));
  log_ = folder_ / "copy";
  Write(absl::StrJoin(lines, "\r\n\r\n"));
  EXPECT_THAT(Import(0), HasSubstr("counted 0 "));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ImportTest, AGrowingLogAddsItsNewLinesEvenFromTheMiddleOfOne) {
  const std::string text = Lines(events_.Make(12));
  for (size_t size = text.find('\n'); size < text.size(); size += 97) {
    Write(text.substr(0, size));
    Import(0);
  }
  Write(text);
  Import(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_EQ(RunAds({"rejects", "--db", db_}).out, "");
}

TEST_F(ImportTest, AnotherFileOfTheSameNameIsCountedEvenIfItStartsAlike) {
  const std::string first =
      R"({"campaign":"a","type":"click","time":1700000000})"
      "\n";
  const std::string texts[] = {first + Lines(events_.Make(50)),
                               first + Lines(events_.Make(50)),
                               Lines(events_.Make(51))};
  for (const char* outcome : {"counted 51 ", "counted 0 "}) {
    for (const std::string& text : texts) {
      Write(text);
      EXPECT_THAT(Import(0), HasSubstr(outcome));
    }
  }
  Counts expected = events_.counts();
  expected[{"a", "2023-11-14T22:00:00Z"}] = {0, 2};
  EXPECT_EQ(ReportedCounts(db_), expected);
}

TEST_F(ImportTest, RefusesToCountTheSameEventsAgainUnlessTold) {
  std::vector<std::string> lines = events_.Make(200);
  Write(Lines(lines));
  Import(0);
  EXPECT_THAT(Import(1, {"--time-zone", "Asia/Tokyo"}),
              HasSubstr("other options"));
  lines.erase(lines.begin() + 150);
  Write(Lines(lines));
  EXPECT_THAT(Import(1), HasSubstr("shorter or was edited"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_THAT(Import(0, {"--as-new"}), HasSubstr("counted 199 "));
  EXPECT_THAT(Import(0, {"--as-new"}), HasSubstr("counted 0 "));
}

TEST_F(ImportTest, TheSameLinesCountForEachCampaignAndTypeThatTheyAreGiven) {
  Write("time\n1700000000\n");
  Import(0, {"--campaign", "a", "--type", "impression"});
  Import(0, {"--campaign", "a", "--type", "click"});
  Import(0, {"--campaign", "b", "--type", "click"});
  EXPECT_EQ(ReportedCounts(db_),
            (Counts{{{"a", "2023-11-14T22:00:00Z"}, {1, 1}},
                    {{"b", "2023-11-14T22:00:00Z"}, {0, 1}}}));
}

TEST_F(ImportTest, AWrongMappingFailsAndCostsNothing) {
  Write(Lines(events_.Make(30)));
  EXPECT_THAT(Import(1, {"--time-field", "when"}),
              HasSubstr("nothing could be counted: " + log_ +
                        " line 1: field 'when' is missing"));
  EXPECT_THAT(Import(1, {"--type-field", "campaign"}),
              testing::ContainsRegex(
                  "30 of 30 records are ignored .c_.*--click-value"));
  Import(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_EQ(RunAds({"rejects", "--db", db_}).out, "");
}

TEST_F(ImportTest, AFileCountsOnceWhateverItsSeparatorsAndQuotes) {
  Write("campaign,type,time\na,click,1700000000\n\"b,c\",click,1700000000\n");
  EXPECT_THAT(Import(0), HasSubstr("counted 2 "));
  Write(
      "campaign;type;time;\n\"a\";click;1700000000;\nb,c;click;1700000000;\n");
  EXPECT_THAT(Import(0), HasSubstr("skipped 2 already read"));
}

TEST_F(ImportTest, RefusesJoinedFilesWhoseColumnsDiffer) {
  Write(
      "campaign,site,type,time\na,x,click,1700000000\n"
      "Site,Campaign,Type,Time\ny,b,click,1700000000\n");
  const auto refusal = HasSubstr("line 3 is a header with other columns");
  EXPECT_THAT(Import(1), refusal);
  EXPECT_THAT(Import(1, {"--campaign-field", "1"}), refusal);
  EXPECT_EQ(ReportedCounts(db_), Counts());
}

TEST_F(ImportTest, ConsumeCreatesNoDataSetIfItMayNotListen) {
  const apps::Finished run =
      RunAds({"consume", "--db", db_, "--brokers", "127.0.0.1:0", "--topic",
              "t", "--http-port", "0", "--tls-certificate", folder_ / "none",
              "--tls-key", folder_ / "none"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr(folder_ / "none"));
  EXPECT_THAT(RunAds({"rejects", "--db", db_}).err, HasSubstr("no ad counts"));
}

TEST_F(ImportTest, HalfARowWaitsForItsRestThoughItReadsAsAnEvent) {
  Write(
      "campaign,type,time,page\na,click,2024-03-01 10:15Z,1\n"
      "a,click,2024-03-01 12:15");
  EXPECT_THAT(Import(0), HasSubstr("may be half written"));
  Write("+02:00,1\n", std::ios::app);
  Import(0);
  EXPECT_EQ(ReportedCounts(db_),
            (Counts{{{"a", "2024-03-01T10:00:00Z"}, {0, 2}}}));
}

TEST_F(ImportTest, ReadsPastMoreRejectsThanABatchHolds) {
  Write("campaign,type,time\n" +
        Lines(std::vector<std::string>(10'001, "a,click,")));
  EXPECT_THAT(Import(1), HasSubstr("nothing could be counted"));
  EXPECT_EQ(RunAds({"rejects", "--db", db_}).out, "");
  Write("a,click,1700000000\n", std::ios::app);
  EXPECT_THAT(Import(0), testing::AllOf(HasSubstr("counted 1 "),
                                        HasSubstr("rejected 10001")));
}

TEST_F(ImportTest, SaysWhenItStartsNewCounts) {
  Write(Lines(events_.Make(3)));
  EXPECT_THAT(Import(0), HasSubstr("starting new ad counts in " + db_));
  EXPECT_THAT(Import(0), testing::Not(HasSubstr("starting")));
}

TEST_F(ImportTest, KeepsEachMalformedEventAndGoesOn) {
  Write(Lines(events_.Make(3)) + Lines(std::vector<std::string>(30, "oops")) +
        Lines(events_.Make(3)));
  EXPECT_THAT(Import(0),
              testing::AllOf(HasSubstr("rejected 30"),
                             HasSubstr("line 4: 'oops' is not valid")));
  EXPECT_THAT(RunAds({"rejects", "--db", db_}).out,
              HasSubstr("line 33: 'oops'"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ImportTest, AMissingFileCreatesNothingAndStopsNoOther) {
  EXPECT_THAT(Import(1), HasSubstr("No such file"));
  EXPECT_FALSE(std::filesystem::exists(db_));
  std::ofstream(folder_ / "other") << Lines(events_.Make(5));
  EXPECT_THAT(Import(1, {folder_ / "other"}), HasSubstr("1 of 2 files"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ImportTest, StoresTheDocumentedRow) {
  Write("campaign,time,hit\na_b,1970-01-01 02:10,1\na_b,1970-01-01 02:20,0\n");
  Import(0, {"--click-flag-field", "hit"});
  const auto tables = Must(ads::Tables::Open({{db_}}, apps::Access::kRead));
  const Row row =
      Must(tables.hours.Get(std::string("a_b_\0\0\0\0\0\0\x1C\x20", 12)))
          .value();
  EXPECT_EQ(row.Int64("count", "impression"), 2);
  EXPECT_EQ(row.Int64("count", "click"), 1);
  EXPECT_EQ(Must(apps::sink::ReadProgress(tables)).totals.newest,
            absl::FromUnixSeconds(2 * 3600 + 20 * 60));
}

TEST_F(ImportTest, LateEventsAndOtherUnitsLandInTheirOwnHourOrNowhere) {
  Write(
      "campaign,type,time\n"
      "a,click,1709288100\n"
      "a,click,1709201700000000000\n"
      "a,click,1709288100000000\n"
      "a,click,1709201700000\n"
      "a,click,170928810000\n"
      "a,click,9024-03-01 10:15\n"
      "a,click,1998-03-01 10:15\n");
  EXPECT_THAT(Import(0), testing::AllOf(HasSubstr("rejected 2"),
                                        HasSubstr("give --time-format")));
  EXPECT_EQ(ReportedCounts(db_),
            (Counts{{{"a", "1998-03-01T10:00:00Z"}, {0, 1}},
                    {{"a", "2024-02-29T10:00:00Z"}, {0, 2}},
                    {{"a", "2024-03-01T10:00:00Z"}, {0, 2}}}));
}

TEST_F(ImportTest, StandardInputIsAFileLikeAnyOther) {
  Write(Lines(events_.Make(40)));
  const apps::Finished piped = Must(apps::Subprocess::Run(
      {"sh", "-c", R"(gzip < "$1" | "$2" import --db "$3" --no-preaggregate -)",
       "sh", log_, STOA_PROGRAM_DIR "/adaggregator", db_}));
  EXPECT_THAT(piped.out, HasSubstr("standard input: counted 40 ")) << piped.err;
  EXPECT_THAT(Import(0), HasSubstr("skipped 40 already read"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ImportTest, ADryRunShowsTheReadingAndCreatesNothing) {
  Write("campaign,type,time\na,click,2024-03-01 10:15\na,view,\na,click,\n");
  EXPECT_EQ(Import(0, {"--dry-run", "--time-zone", "Europe/Berlin"}),
            log_ + " line 2: click of 'a' at 2024-03-01T09:15:00Z\n" + log_ +
                " line 3: ignored: type 'view'\n" + log_ +
                " line 4: rejected: field 'time' is missing or empty\n");
  EXPECT_FALSE(std::filesystem::exists(db_));
}

TEST_F(ImportTest, AResetClearsOneDataSetAfterConfirmation) {
  Write(Lines(events_.Make(20)));
  Import(0);
  EXPECT_THAT(Import(0, {"--table", "trial"}), HasSubstr("counted 20 "));
  const std::vector<std::string> reset = {"reset", "--db", db_, "--table",
                                          "trial"};
  EXPECT_THAT(RunAds(reset).err, HasSubstr("--yes"));
  EXPECT_THAT(Import(0, {"--table", "trial"}), HasSubstr("counted 0 "));
  EXPECT_EQ(RunAds(Join(reset, {"--yes"})).exit_code, 0);
  EXPECT_THAT(RunAds(Join(reset, {"--yes"})).err, HasSubstr("no ad counts"));
  EXPECT_THAT(Import(0, {"--table", "trial"}), HasSubstr("counted 20 "));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ImportTest, HoursStayAlignedAsAtCreation) {
  Write("campaign,type,time\na,click,2024-03-01 10:14Z\n");
  EXPECT_THAT(Import(1, {"--align-to", "Australia/Lord_Howe"}),
              HasSubstr("by part of an hour"));
  Import(0, {"--align-to", "UTC+5:45"});
  Write("a,click,2024-03-01 10:15Z\n", std::ios::app);
  EXPECT_THAT(Import(1, {"--align-to", "Asia/Kolkata"}),
              HasSubstr("start at minute 15 of UTC"));
  Import(0);
  Import(0, {"--align-to", "Asia/Kathmandu"});
  std::vector<std::string> hours;
  const auto tables = Must(ads::Tables::Open({{db_}}, apps::Access::kRead));
  for (const auto& row : tables.hours.Scan()) {
    hours.push_back(ads::FormatTime(ads::HourKey::Decode(row->key())->hour));
  }
  EXPECT_THAT(hours, testing::ElementsAre("2024-03-01T09:15:00Z",
                                          "2024-03-01T10:15:00Z"));
}

// The test owns the folder, and so can see when the first rows have landed.
TEST_F(ImportTest, ResumesAfterAKillInTheMiddleOfABatch) {
  EventMaker events(10'000);
  Write(Lines(events.Make(60'000)));
  const auto tables =
      Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
  apps::Subprocess import = StartAds({"import", "--db", db_, log_});
  ASSERT_TRUE(Eventually([&] {
    return tables.hours.Scan({.limit = 1}).begin() != RowStream::end();
  }));
  import.Signal(SIGKILL);
  STOA_ASSERT_OK(import.Wait());
  Write(Lines(events.Make(1000)), std::ios::app);
  Import(0);
  EXPECT_EQ(Must(apps::sink::ReadProgress(tables)).totals.counted, 61'000);
  EXPECT_TRUE(ReportedCounts(db_) == events.counts());
}

}  // namespace
}  // namespace stoa::test
