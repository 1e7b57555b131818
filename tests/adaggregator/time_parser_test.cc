#include "adaggregator/events/time_parser.h"

#include <gtest/gtest.h>

#include "tests/support/status.h"

namespace stoa::ads {
namespace {

absl::StatusOr<std::string> Read(absl::string_view text,
                                 const TimeOptions& options = {}) {
  const absl::Time year_2027 = absl::FromUnixSeconds(1'800'000'000);
  STOA_ASSIGN_OR_RETURN(const auto parser, TimeParser::Create(options));
  STOA_ASSIGN_OR_RETURN(const int64_t seconds, parser.Parse(text, year_2027));
  return FormatTime(seconds);
}

std::string Shown(absl::string_view text, const TimeOptions& options = {}) {
  const absl::StatusOr<std::string> time = Read(text, options);
  return time.ok() ? *time : time.status().ToString();
}

TEST(TimeParserTest, ReadsEverySpellingOfOneInstant) {
  for (const char* text : {"2019-11-24T13:59:59Z",
                           "2019-11-24t13:59:59.999999999z",
                           "2019-11-24 13:59:59",
                           "2019-11-24 13:59:59,9+00:00",
                           "2019-11-24T19:29:59+05:30",
                           "2019-11-24T19:29:59+0530",
                           "2019-11-25T01:59:59+12",
                           "2019-11-24 08:59:59 -0500",
                           "2019-11-24 13:59:59 UTC",
                           "2019-11-24 13:59:59 +0000 UTC",
                           "2019-11-24 14:59:59 GMT+01:00",
                           "2019/11/24 1:59:59 PM",
                           "20191124T135959Z",
                           "24.11.2019 13:59:59",
                           "24/Nov/2019:14:59:59 +0100",
                           "Sun, 24 Nov 2019 13:59:59 GMT",
                           "November 24, 2019 1:59:59 pm",
                           "1574603999",
                           "1574603999.999",
                           "1574603999999",
                           "1574603999999999",
                           "1574603999999999999"}) {
    EXPECT_EQ(Shown(text), "2019-11-24T13:59:59Z") << text;
  }
}

TEST(TimeParserTest, ReadsTheEdgesOfTheClock) {
  EXPECT_EQ(Shown("2019-11-24 12:05 AM"), "2019-11-24T00:05:00Z");
  EXPECT_EQ(Shown("2019-11-24 12:05 PM"), "2019-11-24T12:05:00Z");
  EXPECT_EQ(Shown("2019-11-24T07Z"), "2019-11-24T07:00:00Z");
  EXPECT_EQ(Shown("2016-12-31T23:59:60Z"), "2016-12-31T23:59:59Z");
  EXPECT_EQ(Shown("2019-11-24", {.allow_date_alone = true}),
            "2019-11-24T00:00:00Z");
}

TEST(TimeParserTest, RefusesWhatCouldLandInAWrongHour) {
  const std::pair<const char*, const char*> cases[] = {
      {"01/02/2024 10:00", "--time-format"},
      {"24-11-19 10:00", "--time-format"},
      {"2019-11-24 10:00 EST", "--time-format"},
      {"2019-11-24 13:00 PM", "--time-format"},
      {"2019-11-24 130", "--time-format"},
      {"2019-11-24T10.5+05:30", "--time-format"},
      {"2019-11-24", "no time of day"},
      {"2019-02-30 10:00", "not in the calendar"},
      {"9999-12-31 10:00", "1970 to 2099"},
      {"2019112410", "'%Y%m%d%H'"},
      {"201911241000", "not an epoch time"},
      {"20191124100000", "not an epoch time"},
      {"1911241359", "over a year ahead; for other numbers give --time-format"},
      {"4000000000", "over a year ahead"},
      {"4000000000000", "over a year ahead"},
      {"637102007990000000", "has 18 digits"},
      {"45352.42", "not an epoch time"},
      {"0", "not an epoch time"},
      {"-1574603999", "not an epoch time"},
      {"1.5746E+12", "--time-format"},
      {"99999999999999999999999", "--time-format"}};
  for (const auto& [text, problem] : cases) {
    STOA_EXPECT_ERROR(Read(text), kInvalidArgument, problem) << text;
  }
}

TEST(TimeParserTest, FollowsAFormat) {
  EXPECT_EQ(Shown("01/02/2024 10:30", {"%d/%m/%Y %H:%M"}),
            "2024-02-01T10:30:00Z");
  EXPECT_EQ(Shown("14102109", {"%y%m%d%H"}), "2014-10-21T09:00:00Z");
  EXPECT_EQ(Shown("20130606000104008", {"%Y%m%d%H%M%S%f"}),
            "2013-06-06T00:01:04Z");
  EXPECT_EQ(
      Shown("2/1/24 3:04:05.678 PM +0100", {"%m/%d/%y %I:%M:%S.%f %p %z"}),
      "2024-02-01T14:04:05Z");
  EXPECT_EQ(Shown("4000000000", {"%s"}), "2096-10-02T07:06:40Z");
  EXPECT_EQ(Shown("3600", {"%s", "Asia/Tokyo"}), "1970-01-01T01:00:00Z");
  STOA_EXPECT_ERROR(Read("2024-02-01 10:30 x", {"%F %R"}), kInvalidArgument,
                    "does not fit");
}

TEST(TimeParserTest, RefusesFormatsThatLoseInformation) {
  STOA_EXPECT_ERROR(Read("", {"%F %T %Z"}), kInvalidArgument,
                    "%Z is ambiguous");
  STOA_EXPECT_ERROR(Read("", {"%F %I:%M"}), kInvalidArgument, "%I and %p");
  STOA_EXPECT_ERROR(Read("", {"%b %d %T"}), kInvalidArgument, "needs a year");
  STOA_EXPECT_ERROR(Read("", {"%Y-%M-%d %H"}), kInvalidArgument, "a month");
}

TEST(TimeParserTest, AZoneAppliesOnlyToTimesThatNameNone) {
  const TimeOptions berlin = {.zone = "Europe/Berlin"};
  EXPECT_EQ(Shown("2024-07-01 12:00", berlin), "2024-07-01T10:00:00Z");
  EXPECT_EQ(Shown("2024-07-01 12:00Z", berlin), "2024-07-01T12:00:00Z");
  EXPECT_EQ(Shown("1574603999", berlin), "2019-11-24T13:59:59Z");
  EXPECT_EQ(Shown("2024-07-01 12:00", {.zone = "+05:30"}),
            "2024-07-01T06:30:00Z");
  STOA_EXPECT_ERROR(Read("2024-10-27 02:30", berlin), kInvalidArgument,
                    "twice");
  STOA_EXPECT_ERROR(Read("2024-03-31 02:30", berlin), kInvalidArgument,
                    "never");
  STOA_EXPECT_ERROR(Read("", {.zone = "Mars"}), kInvalidArgument, "unknown");
}

}  // namespace
}  // namespace stoa::ads
