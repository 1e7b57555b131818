#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "stoa/filter.h"
#include "stoa/limits.h"
#include "tests/support/status.h"

namespace stoa {
namespace {

using namespace std::string_literals;
using enum CompareOp;

std::string Reprint(absl::string_view text) {
  const absl::StatusOr<Filter> filter = Filter::Parse(text);
  return filter.ok() ? filter->ToString() : filter.status().ToString();
}

std::string Repeat(const std::string& text, int times,
                   absl::string_view separator = "") {
  return absl::StrJoin(std::vector<std::string>(times, text), separator);
}

TEST(FilterLanguageTest, EveryFilterPrintsAsTextThatReadsBack) {
  const Comparator x = Comparator::Binary("x");
  const Filter key = Filter::KeyOnly();
  const std::pair<Filter, std::string> cases[] = {
      {Filter(), ""},
      {Filter::Prefix("it's\0\xFF), "s), "PrefixFilter('it''s\0\xFF), ')"s},
      {Filter::Prefix(""), "PrefixFilter('')"},
      {Filter::Prefix("'"), "PrefixFilter('''')"},
      {Filter::Row(kLess, x), "RowFilter(<, 'binary:x')"},
      {Filter::MultiRowRange({{"a", "b"}, {"c", "", false, true}}),
       "MultiRowRangeFilter('a', true, 'b', false, 'c', false, '', true)"},
      {Filter::FuzzyRow({{"a?", "01"}, {"b", "0"}}),
       "FuzzyRowFilter('a?', '01', 'b', '0')"},
      {Filter::FuzzyRow({}), "FuzzyRowFilter()"},
      {Filter::InclusiveStop("z"), "InclusiveStopFilter('z')"},
      {Filter::RandomRow(1.0 / 3), "RandomRowFilter(0.3333333333333333)"},
      {Filter::RandomRow(1e-30), "RandomRowFilter(1e-30)"},
      {Filter::Page(5'000'000'000), "PageFilter(5000000000)"},
      {Filter::SingleColumnValue("f", "q", kGreater, Comparator::Long(-4)),
       "SingleColumnValueFilter('f', 'q', >, 'long:-4')"},
      {Filter::SingleColumnValueExclude("f", "", kNotEqual, Comparator::Null(),
                                        {true, false}),
       "SingleColumnValueExcludeFilter('f', '', !=, 'null:', true, false)"},
      {Filter::Family(kLessOrEqual, Comparator::BinaryPrefix("a:b")),
       "FamilyFilter(<=, 'binaryprefix:a:b')"},
      {Filter::Qualifier(kGreaterOrEqual, Comparator::BitAnd("\1")),
       "QualifierFilter(>=, 'bitand:\1')"},
      {Filter::ColumnPrefix("a"), "ColumnPrefixFilter('a')"},
      {Filter::MultipleColumnPrefix({"b", "a"}),
       "MultipleColumnPrefixFilter('b', 'a')"},
      {Filter::ColumnRange({"a", "b"}),
       "ColumnRangeFilter('a', true, 'b', false)"},
      {Filter::FirstKeyOnly(), "FirstKeyOnlyFilter()"},
      {Filter::ColumnPagination(2, 1), "ColumnPaginationFilter(2, 1)"},
      {Filter::ColumnPagination(2, "1"), "ColumnPaginationFilter(2, '1')"},
      {Filter::ColumnCountGet(3), "ColumnCountGetFilter(3)"},
      {Filter::Value(kEqual, Comparator::Substring("X")),
       "ValueFilter(=, 'substring:X')"},
      {Filter::Value(kEqual, Comparator::Regex("a$")),
       "ValueFilter(=, 'regexstring:a$')"},
      {Filter::Value(kEqual, Comparator::Regex("a", {.ignore_case = true})),
       "ValueFilter(=, 'regexstringnocase:a')"},
      {Filter::Value(kEqual, Comparator::Regex("a", {true, true, false, true})),
       "ValueFilter(=, 'regex/imb:a')"},
      {Filter::ColumnValue("f", "q", kEqual, Comparator::BitOr("a")),
       "ColumnValueFilter('f', 'q', =, 'bitor:a')"},
      {Filter::Timestamps({5, 1}), "TimestampsFilter(5, 1)"},
      {Filter::DependentColumn("f", "q"),
       "DependentColumnFilter('f', 'q', false)"},
      {Filter::DependentColumn("f", "q", kEqual, Comparator::BitXor("a"),
                               {.drop_reference = true}),
       "DependentColumnFilter('f', 'q', true, =, 'bitxor:a')"},
      {Filter::KeyAndLength(), "KeyOnlyFilter(true)"},
      {Filter::All({}), "AllOf()"},
      {Filter::Any({key}), "AnyOf(KeyOnlyFilter())"},
      {Filter::Any({Filter(), Filter::All({key})}),
       "AllOf() OR AllOf(KeyOnlyFilter())"},
      {Filter::Skip(Filter::All({Filter::All({key, key}), key})),
       "SKIP ((KeyOnlyFilter() AND KeyOnlyFilter()) AND KeyOnlyFilter())"},
      {Filter::WhileMatch(Filter::Skip(key)), "WHILE SKIP KeyOnlyFilter()"},
  };
  for (const auto& [filter, text] : cases) {
    STOA_EXPECT_OK(filter.status());
    EXPECT_EQ(filter.ToString(), text);
    EXPECT_EQ(Reprint(text), text);
  }
}

TEST(FilterLanguageTest, SkipBindsTighterThanAndWhichBindsTighterThanOr) {
  EXPECT_EQ(Reprint("PageFilter(1) OR SKIP PageFilter(2) AND PageFilter(3)"),
            "PageFilter(1) OR (SKIP PageFilter(2) AND PageFilter(3))");
}

TEST(FilterLanguageTest, ReadsLooserSpellings) {
  EXPECT_EQ(
      Reprint("((RowFilter (\t>=,'binary:a' ))AND(KeyOnlyFilter(FALSE)))\n"),
      "RowFilter(>=, 'binary:a') AND KeyOnlyFilter()");
  EXPECT_EQ(Reprint("DependentColumnFilter('f','q')"),
            "DependentColumnFilter('f', 'q', false)");
  EXPECT_TRUE(test::Must(Filter::Parse(" ")).empty());
}

TEST(FilterLanguageTest, ErrorsPointAtTheColumn) {
  const std::pair<const char*, const char*> kCases[] = {
      {"Prefix('a')", R"x(column 1 ("Prefix('a')"): unknown filter)x"},
      {"PrefixFilter(a)", R"x(column 14 ("a)"): expected a string)x"},
      {"PrefixFilter('a)", R"x(column 14 ("'a)"): the string has no closing)x"},
      {"PrefixFilter('a', 'b')", R"x(column 17 (", 'b')"): expected ')')x"},
      {"PageFilter(1) AND", "column 18 (the end): expected a filter"},
      {"PageFilter(1) and", R"x(column 15 ("and"): expected AND, OR or the)x"},
      {"(PageFilter(1)", "column 15 (the end): expected AND, OR or ')'"},
      {"PageFilter(1x)", "column 12"},
      {"ColumnCountGetFilter(2147483648)", "expected a 32-bit whole number"},
      {"SKIP PageFilter(-1)", "column 6"},
      {"KeyOnlyFilter(yes)", "expected true or false"},
      {"RowFilter(==, 'binary:a')", "expected <, <=, ="},
      {"RowFilter(=)", "expected ',' and another argument"},
      {"RowFilter(=, 'a')", "a comparator needs a type"},
      {"RowFilter(=, 'regex/x:a')", "unknown comparator 'regex/x'"},
      {"RowFilter(=, 'long:a')", "64-bit whole number"},
      {"RowFilter(=, 'regexstring:(')", "column 14"},
      {"RowFilter(<, 'substring:a')", "works only with = and !="},
      {"TimestampsFilter(1,)", "column 20"},
  };
  for (const auto& [text, problem] : kCases) {
    STOA_EXPECT_ERROR(Filter::Parse(text), kInvalidArgument, problem);
  }
}

TEST(FilterLanguageTest, ABadArgumentSpoilsTheWholeTreeAndItsText) {
  const std::pair<Filter, const char*> cases[] = {
      {Filter::Page(-1), "PageFilter: a number is negative"},
      {Filter::RandomRow(std::nan("")), "not finite"},
      {Filter::FuzzyRow({{"ab", "0"}}), "mask"},
      {Filter::FuzzyRow({{"a", "\1"}}), "mask"},
      {Filter::MultiRowRange({{"b", "a"}}), "does not start before it stops"},
      {Filter::Prefix(std::string(limits::kRowKeyBytes + 1, 'a')), "32767"},
      {Filter::Value(kEqual, Comparator::Regex("(?=a)")), "lookahead"},
  };
  for (const auto& [bad, problem] : cases) {
    const Filter tree = Filter::Any({Filter::KeyOnly(), Filter::Skip(bad)});
    STOA_EXPECT_ERROR(tree.status(), kInvalidArgument, problem);
    EXPECT_FALSE(Filter::Parse(tree.ToString()).ok());
  }
}

TEST(FilterLimitsTest, Depth) {
  Filter filter = Filter::KeyOnly();
  for (int depth = 2; depth <= limits::kFilterDepth; ++depth) {
    filter = Filter::All({filter, Filter::KeyOnly()});
  }
  EXPECT_EQ(Reprint(filter.ToString()), filter.ToString());
  STOA_EXPECT_ERROR(Filter::Skip(filter).status(), kInvalidArgument,
                    "32 levels");
  for (const char* opening : {"(", "SKIP ", "AnyOf("}) {
    STOA_EXPECT_ERROR(Filter::Parse(Repeat(opening, 100'000)), kInvalidArgument,
                      "32 levels");
  }
}

TEST(FilterLimitsTest, Parts) {
  const auto list = [](int size) {
    return Filter::Parse(Repeat("PageFilter(1)", size, " OR "));
  };
  STOA_EXPECT_OK(list(limits::kFilterParts - 1));
  STOA_EXPECT_ERROR(list(limits::kFilterParts), kInvalidArgument,
                    "10000 parts");

  Filter doubled = Filter::KeyOnly();
  for (int i = 0; i < 30; ++i) doubled = Filter::All({doubled, doubled});
  STOA_EXPECT_ERROR(doubled.status(), kInvalidArgument, "10000 parts");
}

TEST(FilterLimitsTest, Searches) {
  const auto list = [](int size) {
    return Filter::Parse(Repeat("RowFilter(=, 'substring:a')", size, " OR "));
  };
  STOA_EXPECT_OK(list(limits::kFilterSearches));
  STOA_EXPECT_ERROR(list(limits::kFilterSearches + 1), kInvalidArgument,
                    "256 regular expressions");
}

TEST(FilterLimitsTest, Bytes) {
  const Filter large = Filter::Value(
      kEqual, Comparator::Binary(std::string(limits::kDefaultValueBytes, 'v')));
  STOA_EXPECT_OK(Filter::Parse(large.ToString()));
  STOA_EXPECT_ERROR(Filter::All({large, large}).status(), kInvalidArgument,
                    "16777216 bytes");
  STOA_EXPECT_ERROR(Filter::Parse(std::string(limits::kFilterBytes + 1, ' ')),
                    kInvalidArgument, "16777216 bytes");
}

}  // namespace
}  // namespace stoa
