// What each filter means, through the public API.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/filters/local_table.h"

namespace stoa::test {
namespace {

// Such as "f:a=new f:a=old".
std::string Describe(const Row& row) {
  return absl::StrJoin(row, " ", [](std::string* text, Cell cell) {
    absl::StrAppend(text, cell.family(), ":", cell.qualifier(), "=",
                    Printable(cell.value()));
  });
}

// With true, the cells are in files, and family g's values in MOB files.
class MeaningTest : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    for (const RowMutation& row :
         {RowMutation("r1")
              .Set("f", "a", "new", 2)
              .Set("f", "a", "old", 1)
              .Set("f", "b", "x", 1)
              .Set("g", "a", "yy", 2),
          RowMutation("r2").Set("f", "a", "old", 1).Set("f", "c", "x", 2),
          RowMutation("r3").Set("g", "b", "zz", 3),
          RowMutation("r4").Set("f", "a", "new", 3)}) {
      STOA_ASSERT_OK(table_->Apply(row));
    }
    if (GetParam()) table_.Flush();
  }

  std::string Get(absl::string_view filter, int versions = 1) const {
    return Describe(
        Must(table_->Get("r1", {.versions = versions,
                                .filter = Must(Filter::Parse(filter))}))
            .value_or(Row()));
  }

  std::string Keys(absl::string_view filter, ScanSpec spec = {}) const {
    spec.filter = Must(Filter::Parse(filter));
    std::vector<std::string> keys;
    for (const auto& row : table_->Scan(spec)) {
      keys.emplace_back(Must(row).key());
    }
    return absl::StrJoin(keys, " ");
  }

  const LocalTable table_{
      {{.name = "f", .max_versions = 3},
       {.name = "g", .mob = true, .mob_threshold_bytes = 1}},
      {"r3"}};
};

INSTANTIATE_TEST_SUITE_P(InMemoryOrFlushed, MeaningTest, testing::Bool());

TEST_P(MeaningTest, RowsByKey) {
  EXPECT_EQ(Keys("RowFilter(!=, 'binary:r2')"), "r1 r3 r4");
  EXPECT_EQ(Keys("RowFilter(=, 'regexstring:[24]')"), "r2 r4");
  EXPECT_EQ(Keys("InclusiveStopFilter('r2')"), "r1 r2");
  EXPECT_EQ(Keys("InclusiveStopFilter('r2')", {.reverse = true}), "r4 r3 r2");
  EXPECT_EQ(Keys("MultiRowRangeFilter('r1', false, 'r3', true)"), "r2 r3");
  EXPECT_EQ(Keys("RandomRowFilter(0)"), "");
  EXPECT_EQ(Keys("RandomRowFilter(1)"), "r1 r2 r3 r4");
  EXPECT_EQ(Get("PrefixFilter('r2')"), "");
}

TEST_P(MeaningTest, PageCountsInEachRegion) {
  EXPECT_EQ(Keys("PageFilter(0)"), "");
  EXPECT_EQ(Keys("PageFilter(1)"), "r1 r3");
  EXPECT_EQ(Keys("PageFilter(1)", {.reverse = true}), "r4 r2");
  EXPECT_EQ(Keys("PageFilter(1)", {.limit = 1}), "r1");
}

TEST_P(MeaningTest, RowsByAColumn) {
  const auto is_old = [&](absl::string_view options) {
    return Keys(absl::StrCat(
        "SingleColumnValueFilter('f', 'a', =, 'binary:old'", options, ")"));
  };
  EXPECT_EQ(is_old(""), "r2 r3");
  EXPECT_EQ(is_old(", true, true"), "r2");
  EXPECT_EQ(is_old(", true, false"), "r1 r2");
  EXPECT_EQ(Get("SingleColumnValueExcludeFilter('g', 'a', =, 'binary:yy')"),
            "f:a=new f:b=x");
}

TEST_P(MeaningTest, ColumnsByNameInEveryFamily) {
  EXPECT_EQ(Get("FamilyFilter(>, 'binary:f')"), "g:a=yy");
  EXPECT_EQ(Get("QualifierFilter(=, 'binary:a')"), "f:a=new g:a=yy");
  EXPECT_EQ(Get("ColumnPrefixFilter('a')", 2), "f:a=new f:a=old g:a=yy");
  EXPECT_EQ(Get("MultipleColumnPrefixFilter('z', 'b')"), "f:b=x");
  EXPECT_EQ(Get("MultipleColumnPrefixFilter('', 'a')"), "f:a=new f:b=x g:a=yy");
  EXPECT_EQ(Get("ColumnRangeFilter('a', false, 'b', true)"), "f:b=x");
}

TEST_P(MeaningTest, ColumnsByPlace) {
  EXPECT_EQ(Get("FirstKeyOnlyFilter()", 2), "f:a=new");
  EXPECT_EQ(Get("ColumnCountGetFilter(2)", 2), "f:a=new f:b=x");
  EXPECT_EQ(Get("ColumnPaginationFilter(5, 1)", 2), "f:b=x g:a=yy");
  EXPECT_EQ(Get("ColumnPaginationFilter(1, 'b')"), "f:b=x");
}

TEST_P(MeaningTest, CellsAreJudgedBeforeTheVersionLimit) {
  EXPECT_EQ(Get("ValueFilter(!=, 'binary:new')"), "f:a=old f:b=x g:a=yy");
  EXPECT_EQ(Get("ColumnValueFilter('g', 'a', =, 'substring:Y')"), "g:a=yy");
  EXPECT_EQ(Get("TimestampsFilter(1, 7)"), "f:a=old f:b=x");
  EXPECT_EQ(Get("DependentColumnFilter('g', 'a')"), "f:a=new g:a=yy");
  EXPECT_EQ(Get("DependentColumnFilter('f', 'b', true, =, 'binary:x')", 2),
            "f:a=old");
}

TEST_P(MeaningTest, KeyOnlyChangesWhatItsBranchIncludes) {
  EXPECT_EQ(Get("KeyOnlyFilter() AND ValueFilter(=, 'binary:yy')"), "g:a=");
  EXPECT_EQ(Get("KeyOnlyFilter(true) AND FamilyFilter(=, 'binary:g')"),
            R"(g:a=\x00\x00\x00\x02)");
  EXPECT_EQ(Get("ColumnPrefixFilter('b') AND KeyOnlyFilter() OR "
                "FamilyFilter(=, 'binary:g')"),
            "f:b= g:a=yy");
}

TEST_P(MeaningTest, OrderInAListMatters) {
  EXPECT_EQ(
      Get("QualifierFilter(=, 'binary:b') AND ColumnPaginationFilter(1, 0)"),
      "f:b=x");
  EXPECT_EQ(
      Get("ColumnPaginationFilter(1, 0) AND QualifierFilter(=, 'binary:b')"),
      "");
}

TEST_P(MeaningTest, SkipDropsRowsAndWhileEndsTheScan) {
  EXPECT_EQ(Keys("SKIP ValueFilter(!=, 'binary:x')"), "r3 r4");
  EXPECT_EQ(Keys("SKIP RowFilter(!=, 'binary:r2')"), "r1 r3 r4");
  EXPECT_EQ(Keys("SKIP PrefixFilter('r2')"), "r2");
  EXPECT_EQ(Keys("WHILE RowFilter(!=, 'binary:r2')"), "r1");
  EXPECT_EQ(Get("WHILE ValueFilter(!=, 'binary:x')"), "f:a=new");
}

TEST_P(MeaningTest, SkipOverAListThatIsDoneDropsEveryRow) {
  EXPECT_EQ(Keys("SKIP AllOf(PageFilter(0))"), "");
}

TEST_P(MeaningTest, AWideRowDoesNotEndAnOrWithARowFilter) {
  EXPECT_EQ(Keys("RowFilter(<, 'binary:r') OR ColumnCountGetFilter(1)"),
            "r1 r2 r3 r4");
}

TEST_P(MeaningTest, OrJudgesCellsAndRowsApart) {
  constexpr char kOrNoRow[] =
      " OR SingleColumnValueFilter('f', 'b', =, 'binary:none', true, true)";
  EXPECT_EQ(Get(absl::StrCat("ValueFilter(=, 'binary:yy')", kOrNoRow)),
            "f:a=new g:a=yy");
  EXPECT_EQ(Keys(absl::StrCat("InclusiveStopFilter('r2')", kOrNoRow)), "r1 r2");
}

TEST_P(MeaningTest, AnswersThatHBaseGetsWrong) {
  STOA_ASSERT_OK(table_->Apply(RowMutation("r1")
                                   .Set("f", "", "new", 2)
                                   .Set("f", "", "old", 1)
                                   .Set("f", "ab", "x", 1)));
  EXPECT_EQ(Get("ColumnPaginationFilter(2, 0)", 2), "f:=new f:a=new");
  EXPECT_EQ(Get("MultipleColumnPrefixFilter('a', 'aa')"),
            "f:a=new f:ab=x g:a=yy");
  EXPECT_EQ(Keys("MultiRowRangeFilter('r1', true, 'r2', false, 'r4', true, "
                 "'', false)",
                 {.reverse = true}),
            "r4 r1");
  EXPECT_EQ(Keys("WHILE RowFilter(>, 'binary:r')",
                 {.start = "r", .columns = {{"f", "a"}}}),
            "r1 r2 r4");
}

TEST_P(MeaningTest, ServesConditionsAndAggregates) {
  const auto if_has = [&](absl::string_view value) {
    return table_->Apply(
        RowMutation("r3")
            .Set("f", "z", "")
            .IfMatches(
                Filter::Value(CompareOp::kEqual, Comparator::Binary(value))));
  };
  STOA_EXPECT_ERROR(if_has("yy"), kAborted, "");
  STOA_EXPECT_OK(if_has("zz"));

  const Totals totals = Must(table_->Aggregate(
      AggregateKind::kCount, {.filter = Filter::ColumnPrefix("a")}));
  EXPECT_EQ(totals.rows, 3);
  EXPECT_EQ(totals.cells, 4);
}

TEST_P(MeaningTest, ACallWithAnUnfitFilterFails) {
  STOA_EXPECT_ERROR(table_->Get("r1", {.filter = Filter::Page(-1)}),
                    kInvalidArgument, "negative");
  STOA_EXPECT_ERROR(
      table_->Apply(
          RowMutation("r1").Set("f", "z", "").IfMatches(Filter::Page(-1))),
      kInvalidArgument, "negative");
  STOA_EXPECT_ERROR(*table_->Scan({.filter = Filter::Page(-1)}).begin(),
                    kInvalidArgument, "negative");
  STOA_EXPECT_ERROR(
      *table_->Scan({.filter = Filter::Page(1), .cells_per_piece = 1}).begin(),
      kInvalidArgument, "whole rows");
}

}  // namespace
}  // namespace stoa::test
