// Filters that can seek do so, in both directions, and lose nothing by it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "tests/filters/local_table.h"

namespace stoa::test {
namespace {

using testing::ElementsAre;
using Keys = std::vector<std::string>;

// "0000" to "1999".
Keys Numbers() {
  Keys keys;
  for (int i = 0; i < 2000; ++i) keys.push_back(absl::StrFormat("%04d", i));
  return keys;
}

class SeekingTest : public testing::Test {
 protected:
  // Each row's value is its key.
  void Write(const Keys& keys) {
    std::vector<RowMutation> rows;
    for (const std::string& key : keys) {
      rows.push_back(RowMutation(key).Set("f", "q", key));
    }
    for (const auto& result : table_->MutateBatch(rows)) STOA_ASSERT_OK(result);
    table_.Flush();
  }

  Keys Scan(ScanSpec spec) {
    Keys keys;
    RowStream rows = table_->Scan(std::move(spec));
    for (const auto& row : rows) keys.emplace_back(Must(row).key());
    work_ += rows.metrics();
    return keys;
  }

  // Expects the reverse scan to find the same. `work_` is that of both.
  Keys ScanBothWays(absl::string_view text) {
    const Filter filter = Must(Filter::Parse(text));
    work_ = {};
    Keys forward = Scan({.filter = filter});
    Keys backward = Scan({.reverse = true, .filter = filter});
    std::ranges::reverse(backward);
    EXPECT_EQ(backward, forward) << Printable(text);
    return forward;
  }

  const LocalTable table_{{{.name = "f", .block_bytes = 256}}};
  ScanMetrics work_;
};

TEST_F(SeekingTest, FuzzyMasksWorkBackwards) {
  Write({"aaa", "abb", "abc"});
  EXPECT_THAT(ScanBothWays("FuzzyRowFilter('a?a', '010')"), ElementsAre("aaa"));
}

TEST_F(SeekingTest, APrefixThatEndsInTheLastByteWorksBackwards) {
  Write({"a", "a\xFF", "a\xFF\xFF", "b", "b\xFF"});
  EXPECT_THAT(ScanBothWays("PrefixFilter('a\xFF')"),
              ElementsAre("a\xFF", "a\xFF\xFF"));
}

TEST_F(SeekingTest, APrefixEndsAtShorterLaterKeys) {
  Keys keys = {"aa", "aab"};
  for (char letter = 'b'; letter <= 'z'; ++letter) keys.push_back({letter});
  Write(keys);
  EXPECT_THAT(Scan({.filter = Filter::Prefix("aa")}), ElementsAre("aa", "aab"));
  EXPECT_EQ(work_.rows_examined, 3);
}

TEST_F(SeekingTest, RegularExpressionsReadUtf8AndCrossLines) {
  Write({"a\nb", "aéb",
         "a\xFF\xFF"
         "b",
         "a\xFF"
         "b"});
  EXPECT_THAT(ScanBothWays("ValueFilter(=, 'regexstring:^a.b$')"),
              ElementsAre("a\nb", "aéb",
                          "a\xFF"
                          "b"));
  EXPECT_THAT(ScanBothWays("ValueFilter(=, 'regexstring:a\uFFFDb')"),
              ElementsAre("a\xFF"
                          "b"));
  EXPECT_THAT(ScanBothWays("ValueFilter(=, 'regex/b:^a..b$')"),
              ElementsAre("aéb",
                          "a\xFF\xFF"
                          "b"));
}

TEST_F(SeekingTest, FiltersOnKeysLeapOverRows) {
  Write(Numbers());
  EXPECT_EQ(ScanBothWays("RowFilter(=, 'substring:123')").size(), 12);
  EXPECT_EQ(work_.rows_examined, 4000);
  const int64_t all_blocks = work_.blocks;

  const std::pair<const char*, size_t> kCases[] = {
      {"PrefixFilter('100')", 10},
      {"RowFilter(=, 'binary:1000')", 1},
      {"RowFilter(>, 'binaryprefix:099') AND RowFilter(<, 'binary:1005')", 5},
      {"MultiRowRangeFilter('0500', true, '0503', false, '1500', true, '1502', "
       "true)",
       6},
      {"FuzzyRowFilter('?500', '1000')", 2},
      {"PrefixFilter('050') OR FuzzyRowFilter('?777', '1000')", 12},
      {"ValueFilter(!=, 'binary:1003') AND SKIP PrefixFilter('100')", 9},
  };
  for (const auto& [filter, rows] : kCases) {
    SCOPED_TRACE(filter);
    EXPECT_EQ(ScanBothWays(filter).size(), rows);
    EXPECT_LE(work_.rows_examined, 2 * (rows + 5));
    EXPECT_LT(work_.blocks, all_blocks / 10);
  }
}

TEST_F(SeekingTest, FiltersOnColumnsLeapWithinAWideRow) {
  RowMutation wide("row");
  for (const std::string& qualifier : Numbers()) wide.Set("f", qualifier, "v");
  STOA_ASSERT_OK(table_->Apply(wide));
  table_.Flush();
  EXPECT_EQ(ScanBothWays("KeyOnlyFilter()").size(), 1);
  const int64_t all_blocks = work_.blocks;

  for (const char* filter :
       {"ColumnPrefixFilter('100')", "MultipleColumnPrefixFilter('050', '150')",
        "ColumnRangeFilter('1000', true, '1005', false)",
        "QualifierFilter(=, 'binary:1000')", "FirstKeyOnlyFilter()",
        "ColumnValueFilter('f', '1000', =, 'binary:v')",
        "ColumnPaginationFilter(3, '1000')",
        "ColumnPrefixFilter('050') OR QualifierFilter(=, 'binary:1500')"}) {
    SCOPED_TRACE(filter);
    EXPECT_EQ(ScanBothWays(filter).size(), 1);
    EXPECT_LT(work_.blocks, all_blocks / 10);
  }
}

TEST_F(SeekingTest, AFullPageEndsTheWork) {
  Write(Numbers());
  for (const bool reverse : {false, true}) {
    EXPECT_EQ(Scan({.reverse = reverse, .filter = Filter::Page(5)}).size(), 5);
  }
  EXPECT_LE(work_.rows_examined, 12);
}

TEST_F(SeekingTest, RandomRowTakesAboutItsShare) {
  Write(Numbers());
  // Ten standard deviations.
  EXPECT_NEAR(Scan({.filter = Filter::RandomRow(0.25)}).size(), 500, 194);
}

}  // namespace
}  // namespace stoa::test
