#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "adaggregator/report/format.h"
#include "adaggregator/report/search.h"
#include "tests/adaggregator_reports/fixture.h"

namespace stoa::test {
namespace {

using ads::ReportRequest;
using ads::Step;
using testing::ElementsAre;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

constexpr int64_t kHour = 3600;

class ReportLibraryTest : public DataSetFixture {
 protected:
  // Each row as "campaign period impressions".
  absl::StatusOr<Lines> Rows(const ReportRequest& request) {
    STOA_ASSIGN_OR_RETURN(auto report, ads::Report::Start(tables(), request));
    Lines lines;
    while (const std::optional<ads::ReportRow> row = Must(report.Next())) {
      std::string line = absl::StrCat(row->campaign, " ");
      report.query().calendar.AppendLabel(row->start, report.query().by, line);
      lines.push_back(absl::StrCat(line, " ", row->counts.impressions));
    }
    return lines;
  }

  // One impression in each hour, so that a day's count is its length.
  void Fill(absl::string_view campaign, absl::string_view from, int hours) {
    std::vector<RowMutation> rows;
    rows.reserve(hours);
    for (int i = 0; i < hours; ++i) {
      rows.push_back(Hour(campaign, At(from) + i * kHour, 1, 0));
    }
    Write(std::move(rows));
  }

  Lines Days(const std::string& zone, const char* from, const char* to) {
    return Must(Rows({.campaign = "a",
                      .by = Step::kDay,
                      .from = from,
                      .to = to,
                      .time_zone = zone}));
  }

  // Prefixes of each other, around the '_' that ends a campaign in a key.
  std::set<std::string> WriteTangledNames(std::mt19937& random) {
    std::set<std::string> names;
    std::vector<RowMutation> rows;
    for (int i = 0; i < 250; ++i) {
      std::string name;
      for (int size = 1 + random() % 4; size > 0; --size) {
        name += "1A_a~"[random() % 5];
      }
      names.insert(name);
      rows.push_back(Hour(name, (1 + random() % 3) * kHour, 1, 0));
    }
    Write(std::move(rows));
    return names;
  }
};

TEST_F(ReportLibraryTest, TheRepeatedAutumnHourStaysTwoHours) {
  Write({Hour("a", At("2024-10-27T00:00:00Z"), 3, 0),
         Hour("a", At("2024-10-27T01:00:00Z"), 4, 0)});
  EXPECT_THAT(Must(Rows({.campaign = "a",
                         .from = "2024-10-27 01:00",
                         .to = "2024-10-27 04:00",
                         .time_zone = "Europe/Berlin"})),
              ElementsAre("a 2024-10-27T01:00:00+02:00 0",
                          "a 2024-10-27T02:00:00+02:00 3",
                          "a 2024-10-27T02:00:00+01:00 4",
                          "a 2024-10-27T03:00:00+01:00 0"));
  STOA_EXPECT_ERROR(
      Rows({.from = "2024-10-27 02:00", .time_zone = "Europe/Berlin"}),
      kInvalidArgument, "happened twice");
}

TEST_F(ReportLibraryTest, DaysHaveTheirTrueLength) {
  Fill("a", "2011-12-27T00:00:00Z", 7 * 24);
  Fill("a", "2018-01-01T00:00:00Z", 365 * 24);
  EXPECT_THAT(Days("Europe/Berlin", "2018-03-24", "2018-03-26"),
              ElementsAre("a 2018-03-24 24", "a 2018-03-25 23"));
  EXPECT_THAT(Days("America/New_York", "2018-11-04", "2018-11-06"),
              ElementsAre("a 2018-11-04 25", "a 2018-11-05 24"));
  // These days have no midnight, two midnights, and no day before them.
  EXPECT_THAT(Days("America/Sao_Paulo", "2018-11-04", "2018-11-05"),
              ElementsAre("a 2018-11-04 23"));
  EXPECT_THAT(Days("America/Havana", "2018-11-04", "2018-11-05"),
              ElementsAre("a 2018-11-04 25"));
  EXPECT_THAT(Days("Pacific/Apia", "2011-12-29", "2012-01-01"),
              ElementsAre("a 2011-12-29 24", "a 2011-12-31 24"));
}

TEST_F(ReportLibraryTest, RefusesAZoneOnlyWhereItCutsThroughHours) {
  Fill("a", "2024-01-10T00:00:00Z", 24);
  const std::string howe = "Australia/Lord_Howe";  // +11:00, or +10:30.
  for (ReportRequest request :
       {ReportRequest{}, {.campaign = "a"}, {.sum = true}, {.top = 3}}) {
    request.time_zone = "Asia/Singapore";  // It was +07:30 until 1982.
    EXPECT_THAT(Must(Rows(request)), testing::Not(IsEmpty()));
    request.time_zone = howe;
    EXPECT_THAT(Must(Rows(request)), testing::Not(IsEmpty()));
    request.from = "2023-01-01";
    STOA_EXPECT_ERROR(Rows(request), kInvalidArgument,
                      "at 2023-04-02T01:30:00+10:30, time zone " + howe);
    request.to = "2024-02-01";
    STOA_EXPECT_ERROR(Rows(request), kInvalidArgument, "end the range by then");
    request.time_zone = "Asia/Kolkata";
    STOA_EXPECT_ERROR(Rows(request), kInvalidArgument, "--align-to +05:30");
    request.from = request.to = std::nullopt;
    STOA_EXPECT_ERROR(Rows(request), kInvalidArgument, "a zone such as UTC");
  }
  // Each campaign fits, but the winter between them does not.
  Fill("b", "2025-01-10T00:00:00Z", 1);
  STOA_EXPECT_ERROR(Rows({.time_zone = howe}), kInvalidArgument, "2024-04-07");

  tables().hour_offset = kHour / 2;
  STOA_EXPECT_ERROR(Rows({.from = "2006-10-01",
                          .to = "2006-11-01",
                          .time_zone = "America/St_Johns"}),
                    kInvalidArgument, "at 2006-10-28T23:01:00-03:30");
}

TEST_F(ReportLibraryTest, RefusesWhatItCannotAnswer) {
  const std::vector<std::pair<ReportRequest, std::string>> cases = {
      {{.from = "2024-03-01 10:30"},
       "give 2024-03-01T10:00:00Z or 2024-03-01T11:00:00Z"},
      {{.to = "2024-03-01T00:00+05:30"}, "cuts through an hour"},
      {{.from = "01/03/2024"}, "with one meaning"},
      {{.from = "2024-03-01", .to = "2024-03-01"}, "must be after"},
      {{.campaign = " "}, "cannot be a campaign"},
      {{.campaign = std::string("a_\0", 3)}, "cannot be a campaign"},
      {{.campaign = std::string(1025, 'a')}, "cannot be a campaign"},
      {{.campaign = "a", .top = 1}, "only one of"},
      {{.top = 10'001}, "from 1 to 10000"},
      {{.top = 1, .by = Step::kDay}, "ranks totals"},
      {{.rank = ads::Rank::kClicks}, "needs top"},
      {{.time_zone = "Mars/Olympus"}, "Europe/Berlin"},
      {{.time_zone = "Asia/../UTC"}, "Europe/Berlin"}};
  for (const auto& [request, message] : cases) {
    STOA_EXPECT_ERROR(Rows(request), kInvalidArgument, message);
  }
}

TEST_F(ReportLibraryTest, RanksAndAddsUpCampaigns) {
  Write({Hour("a", kHour, 5, 0), Hour("b", kHour, 2, 1), Hour("c", kHour, 5, 0),
         Hour("b", 3 * kHour, 4, 1), Hour("d", 3 * kHour, 1, 3)});
  EXPECT_THAT(Must(Rows({.top = 2})), ElementsAre("b  6", "a  5"));
  EXPECT_THAT(Must(Rows({.top = 2, .rank = ads::Rank::kClicks})),
              ElementsAre("d  1", "b  6"));
  EXPECT_THAT(Must(Rows({.top = 9, .to = "1970-01-01 02:00"})),
              ElementsAre("a  5", "c  5", "b  2"));
  EXPECT_THAT(Must(Rows({.sum = true})),
              ElementsAre(" 1970-01-01T01:00:00Z 12", " 1970-01-01T02:00:00Z 0",
                          " 1970-01-01T03:00:00Z 5"));
  EXPECT_THAT(Must(Rows({.sum = true, .by = Step::kTotal})),
              ElementsAre("  17"));
}

TEST_F(ReportLibraryTest, FindsAShortRangeInLongHistories) {
  for (const char* campaign : {"a", "a1", "a_"}) {
    Fill(campaign, "2024-01-01T00:00:00Z", 1200);
  }
  Fill("a0", "2023-01-01T00:00:00Z", 600);
  EXPECT_THAT(
      Must(
          Rows({.by = Step::kTotal, .from = "2024-01-25", .to = "2024-01-26"})),
      ElementsAre("a  24", "a1  24", "a_  24"));
}

TEST_F(ReportLibraryTest, CampaignsComeInOrderAndApartWhateverTheWindow) {
  std::mt19937 random(1);
  const ads::Span span = {2 * kHour, 4 * kHour};
  std::vector<std::pair<std::string, size_t>> expected;
  std::map<std::string, size_t> hours;
  const std::set<std::string> names = WriteTangledNames(random);
  for (const std::string& name : names) {
    for (int64_t hour = span.from; hour < span.to; hour += kHour) {
      hours[name] +=
          Must(tables().hours.Exists(ads::HourKey{name, hour}.Encode()));
    }
    EXPECT_EQ(Must(ads::ReadSeries(tables().hours, span, name)).hours.size(),
              hours[name]);
    if (hours[name] > 0) expected.emplace_back(name, hours[name]);
  }
  for (const size_t window_bytes : {1, 300, 2000, 1 << 20}) {
    ads::SortedSeriesScan scan(tables().hours, span, window_bytes);
    std::vector<std::pair<std::string, size_t>> read;
    while (const std::optional<ads::Series> series = Must(scan.Next())) {
      read.emplace_back(series->campaign, series->hours.size());
      EXPECT_LE(scan.upcoming().size(), window_bytes / sizeof(ads::Series) + 4);
    }
    EXPECT_EQ(read, expected) << window_bytes;
  }
}

TEST_F(ReportLibraryTest, SearchMatchesTheStartInAnyLetterCase) {
  std::mt19937 random(2);
  const std::set<std::string> names = WriteTangledNames(random);
  const auto find = [&](absl::string_view text, int limit) {
    return Must(ads::FindCampaigns(tables().hours, text, limit));
  };
  for (const char* text : {"", "a", "A_", "1", "_", "aa", "~a1", "a__", "b"}) {
    Lines expected;
    for (const std::string& name : names) {
      if (absl::StartsWithIgnoreCase(name, text)) expected.push_back(name);
    }
    EXPECT_EQ(find(text, 500), expected) << text;
    EXPECT_EQ(find(text, 3).size(), std::min<size_t>(3, expected.size()));
  }
  for (const std::string& name : names) {
    EXPECT_THAT(find(name, 1), ElementsAre(name));
  }
  Write({Hour("Été", kHour, 1, 0), Hour("Зима", kHour, 1, 0)});
  EXPECT_THAT(find("e\u0301T", 5), ElementsAre("Été"));
  EXPECT_THAT(find("зИ", 5), ElementsAre("Зима"));
  EXPECT_THAT(find("\xFF", 5), IsEmpty());
}

TEST(SpreadsheetCellTest, KeepsTextFromRunningAndNamesApart) {
  const std::map<std::string, std::string> cells = {
      {"@SUM(A1)", "'@SUM(A1)"}, {"-1+1", "'-1+1"},
      {"+17", "'+17"},           {"-17", "-17"},
      {"＝1", "'＝1"},           {"=a", "'=a"},
      {"'=a", "''=a"},           {"'a", "'a"},
      {"広告", "広告"},          {R"(a;="b")", R"("a;=""b""")"}};
  for (const auto& [text, cell] : cells) {
    EXPECT_EQ(ads::SpreadsheetCell(text), cell);
  }
}

}  // namespace
}  // namespace stoa::test
