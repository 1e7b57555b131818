#include "adaggregator/files/event_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::ads {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// A line for each record, or one for the file's error. '@' stands for a time.
std::vector<std::string> Read(absl::string_view text,
                              const MappingOptions& options = {}) {
  const test::TempFolder folder;
  std::ofstream(folder / "log")
      << absl::StrReplaceAll(text, {{"@", "2024-03-01 10:15:00"}});
  const Mapping mapping = Must(Mapping::Create(options));
  const auto file = EventFile::Open(folder / "log", mapping);
  if (!file.ok()) return {std::string(file.status().message())};
  std::vector<std::string> lines;
  while (const auto record = Must((*file)->Next())) {
    const absl::StatusOr<Event> event = (*file)->Decode();
    if (!event.ok()) {
      lines.push_back(
          absl::StrCat(record->line, ": ", event.status().message()));
    } else if (!event->counts()) {
      lines.push_back("ignored " + event->ignored_type);
    } else {
      EXPECT_EQ(FormatTime(event->time), "2024-03-01T10:15:00Z");
      lines.push_back(absl::StrCat(event->campaign,
                                   event->impression ? " impression" : "",
                                   event->click ? " click" : ""));
    }
  }
  return lines;
}

MappingOptions ByNumbers(bool no_header) {
  return {.campaign_field = "1",
          .time_field = "3",
          .type_field = "2",
          .no_header = no_header};
}

TEST(EventFileTest, ReadsAFileHoweverItWasSaved) {
  for (const char* text : {
           "campaign,type,time\na b,click,@\né,impression,@\n",
           "\xEF\xBB\xBF"
           "campaign,type,time\r\na b,click,@\r\né,impression,@",
           "campaign,type,time\ra b,click,@\ré,impression,@\r",
           "sep=;\nTime;Campaign;TYPE\n@;a b;Click\n@;é;IMPRESSION\n",
           "\tcampaign\ttype\ttime\n\ta b\tclick\t@\n\té\timpression\t@\n",
           "Ads, March,,\n\ncampaign|type|time\n||\n a b | click "
           "|@\né|impression|@",
           "campaign,type,time,note\n\"a b\",\"click\",\"@\",\"two\n\nlines\"\n"
           "campaign,type,time,note\né,impression,@,5\" disk,,\n",
           "campaign,type,time\na\u00A0b\u00A0,ｃｌｉｃｋ,@\ne\u0301,"
           "impression,@\n",
           R"({"campaign":"a b","type":"click","time":"@"})"
           "\r\n\r\n"
           R"({"Time":1709288100.5,"Type":"impression","Campaign":"\u00e9"})",
       }) {
    EXPECT_THAT(Read(text), ElementsAre("a b click", "é impression")) << text;
  }
}

TEST(EventFileTest, ReadsUtf16InEitherByteOrder) {
  constexpr std::u16string_view kRow =
      u"é😀😀😀😀😀😀😀😀\tclick\t1709288100\r\n";
  constexpr int kRows = 120'000;
  std::u16string text = u"\uFEFFcampaign\ttype\ttime\r\n";
  for (int i = 0; i < kRows; ++i) text += kRow;
  text += u'\xD800';
  text += kRow;
  for (const int first_shift : {0, 8}) {
    std::string bytes;
    for (const char16_t unit : text) {
      bytes += static_cast<char>(unit >> first_shift);
      bytes += static_cast<char>(unit >> (8 - first_shift));
    }
    const std::vector<std::string> lines = Read(bytes);
    ASSERT_EQ(std::ssize(lines), kRows + 1);
    EXPECT_EQ(std::ranges::count(lines, "é😀😀😀😀😀😀😀😀 click"), kRows);
    EXPECT_THAT(lines.back(), HasSubstr("is not UTF-8"));
  }
}

TEST(EventFileTest, PassesOverTheByteOrderMarksOfJoinedFiles) {
  for (const std::string text :
       {"\uFEFFcampaign,type,time\na,click,@\n",
        "\uFEFF{\"campaign\":\"a\",\"type\":\"click\",\"time\":\"@\"}\n"}) {
    EXPECT_THAT(Read(text + text), ElementsAre("a click", "a click"));
  }
}

TEST(EventFileTest, FindsColumnsByNumber) {
  EXPECT_THAT(Read("{a};click;@\n", ByNumbers(true)), ElementsAre("{a} click"));
  EXPECT_THAT(Read("Title,,\nx,y,z\na,click,@\n", ByNumbers(false)),
              ElementsAre("a click"));
  EXPECT_THAT(Read("a,click,soon\nb,click,@\n", ByNumbers(true)),
              ElementsAre(StartsWith("1: field '3': 'soon'"), "b click"));
  EXPECT_THAT(Read("a,click,@\nb,click,@\n", ByNumbers(false)),
              ElementsAre(HasSubstr("give --no-header")));
}

TEST(EventFileTest, FindsNestedAndDottedKeys) {
  EXPECT_THAT(
      Read(R"({"ad":{"27":18446744073709551615},"type":"click","time":"@"}
                      {"ad.27":1677.0,"type":"click","time":"@"})",
           {.campaign_field = "ad.27"}),
      ElementsAre("18446744073709551615 click", "1677 click"));
}

TEST(EventFileTest, ReadsTheNumbersThatPythonWrites) {
  EXPECT_THAT(
      Read(
          R"({"campaign":"\" NaN","cost":[NaN,-Infinity],"type":"click","time":"@"}
              {"campaign":123456789012345678901234,"type":"click","time":"@"}
              {"campaign":NaN,"type":"click","time":"@"})"),
      ElementsAre("\" NaN click", "123456789012345678901234 click",
                  "3: field 'campaign' is missing or empty"));
}

TEST(EventFileTest, AClickFlagAddsAClickToTheImpression) {
  EXPECT_THAT(Read("time,hit\n@,0\n@,TRUE\n@,2\n@,\n",
                   {.campaign = "a", .click_flag_field = "hit"}),
              ElementsAre("a impression", "a impression click",
                          StartsWith("4: field 'hit': '2' is not"),
                          "5: field 'hit' is missing or empty"));
}

TEST(EventFileTest, UsersSayWhichTypesCount) {
  EXPECT_THAT(Read("time,type\n@,View\n@,1\n@,1.0\n@,both\n@,click\n@,10\n",
                   {.campaign = "a",
                    .impression_values = {"view", "both"},
                    .click_values = {"1", "both"}}),
              ElementsAre("a impression", "a click", "a click",
                          "a impression click", "ignored click", "ignored 10"));
}

TEST(EventFileTest, ABadRowCostsOnlyItself) {
  EXPECT_THAT(
      Read("campaign,type,time\n\"a,click,@\nb,click,@\n\"c,click,@\n"
           "d,e,click,@\nf,click\n\xE9,click,@\n\x1B[2J,click,@\n,view,\ng,"
           "click,@"),
      ElementsAre(HasSubstr("stray quote"), "b click", StartsWith("4: "),
                  HasSubstr("has 4 cells, and the header 3"),
                  "6: field 'time' is missing or empty",
                  StartsWith(R"(7: field 'campaign': '\xE9')"),
                  StartsWith(R"(8: field 'campaign': '\x1B[2J')"),
                  "ignored view", "g click"));
}

TEST(EventFileTest, TwoStrayQuotesDoNotJoinRows) {
  EXPECT_THAT(
      Read("campaign\ttype\ttime\tquery\na\tclick\t@\t\"big tv\n"
           "b\tclick\t@\tx\nc\tclick\t@\ty\nd\tclick\t@\ttv 55\"\n"),
      ElementsAre(HasSubstr("stray quote"), "b click", "c click", "d click"));
  EXPECT_THAT(
      Read("query,campaign,type,time\n\"big tv,a,click,@\ntv 55\",b,click,@\n"),
      ElementsAre(HasSubstr("stray quote"), "b click"));
  EXPECT_THAT(Read("campaign,type,time\n\"two\nlines\",click,@\n"),
              ElementsAre("two\nlines click"));
}

TEST(EventFileTest, WithNoHeaderTheFirstEventShowsWhatHalfARowIs) {
  EXPECT_THAT(Read("@,click,spring,x\n@,click,spr", {.campaign_field = "3",
                                                     .time_field = "1",
                                                     .type_field = "2",
                                                     .no_header = true}),
              ElementsAre("spring click", HasSubstr("may be half written")));
}

TEST(EventFileTest, ABadJsonLineCostsOnlyItself) {
  EXPECT_THAT(Read(R"(me":"@"}
                      {"campaign":["a"],"type":"click","time":"@"}
                      {"campaign":null,"type":"click","time":"@"}
                      {"campaign":"a","type":"click","time":"@","x":
                      7
                      {"campaign":"b","type":"click","time":"@"})"),
              ElementsAre(HasSubstr("is not valid JSON"),
                          StartsWith("2: field 'campaign' is an array"),
                          "3: field 'campaign' is missing or empty",
                          HasSubstr("is not valid JSON"),
                          "5: '7' is not a JSON object", "b click"));
}

TEST(EventFileTest, RejectsWhatIsPastALimit) {
  EXPECT_THAT(
      Read(absl::StrCat("campaign,type,time\n", std::string(9 << 20, 'x'), "\n",
                        std::string(kMaxCampaignBytes + 1, 'x'),
                        ",click,@\na,click,@\n")),
      ElementsAre(
          "2: it is longer than 1048576 bytes",
          testing::AllOf(StartsWith("3: "), HasSubstr("than 1024 bytes")),
          "a click"));
}

TEST(EventFileTest, NamesWhyAFileCannotBeRead) {
  const std::pair<std::string, const char*> cases[] = {
      {"id;type;time\na;click;@\n",
       "no column is named 'campaign' in the header 'id;type;time'"},
      {"campaign,type,time,time\n", "columns 3 and 4 are both named 'time'"},
      {"[\n{\"campaign\":1}\n]", "not one event a line"},
      {std::string("c\0a\0", 4), "not UTF-8"}};
  for (const auto& [text, problem] : cases) {
    EXPECT_THAT(Read(text), ElementsAre(HasSubstr(problem)));
  }
}

}  // namespace
}  // namespace stoa::ads
