// Filters that test the value of one named column.

#include <algorithm>

#include "db/model/filter/comparison.h"
#include "db/model/filter/node.h"

namespace stoa {
namespace filter {
namespace {

struct ColumnTest {
  ColumnTest(absl::string_view family, absl::string_view qualifier,
             std::optional<Comparison> comparison)
      : family(family),
        qualifier(qualifier),
        comparison(std::move(comparison)) {}

  bool IsAbout(Cell cell) const {
    return cell.qualifier() == qualifier && cell.family() == family;
  }
  bool Passes(Cell cell) const {
    return !comparison || comparison->Matches(cell.value());
  }

  std::string family;
  std::string qualifier;
  std::optional<Comparison> comparison;
};

class ColumnValues final : public Evaluator {
 public:
  ColumnValues(const ColumnTest& test, Context context)
      : test_(test), context_(context) {}

  bool StartRow(absl::string_view) override {
    found_ = false;
    return true;
  }
  Ruling Judge(Cell cell) override {
    if (test_.IsAbout(cell)) {
      found_ = true;
      return {test_.Passes(cell), Step::kNextCell};
    }
    if (found_) return Refuse(context_.RestOfRow());
    if (context_.watched) return Refuse(Step::kNextColumn);
    const bool ahead =
        cell.family() == test_.family && cell.qualifier() < test_.qualifier;
    return Refuse(ahead ? Step::kSeek : Step::kNextFamily);
  }
  std::optional<absl::string_view> SeekTarget() const override {
    return test_.qualifier;
  }

 private:
  const ColumnTest& test_;
  const Context context_;
  bool found_ = false;
};

struct RowTest {
  ColumnTest column;
  SingleColumnOptions options;
  bool hide_column;
};

class RowsByColumn final : public Evaluator {
 public:
  RowsByColumn(const RowTest& test, Context context)
      : test_(test), context_(context) {}

  bool StartRow(absl::string_view) override {
    found_ = passed_ = false;
    return true;
  }
  Ruling Judge(Cell cell) override {
    if (!passed_ && !Failed() && test_.column.IsAbout(cell)) {
      found_ = true;
      passed_ = test_.column.Passes(cell);
    }
    return Failed() ? Refuse(context_.RestOfRow()) : kInclude;
  }
  void TrimRow(std::vector<Cell>& cells) override {
    if (!test_.hide_column) return;
    std::erase_if(cells, [&](Cell cell) { return test_.column.IsAbout(cell); });
  }
  bool DropsRow() override {
    return found_ ? !passed_ : test_.options.drop_if_missing;
  }

 private:
  bool Failed() const {
    return found_ && !passed_ && test_.options.latest_version_only;
  }

  const RowTest& test_;
  const Context context_;
  bool found_ = false;
  bool passed_ = false;
};

struct Reference {
  ColumnTest column;
  DependentColumnOptions options;
};

class CellsByReference final : public Evaluator {
 public:
  CellsByReference(const Reference& reference, Context)
      : reference_(reference) {}

  bool StartRow(absl::string_view) override {
    times_.clear();
    return true;
  }
  Ruling Judge(Cell cell) override {
    if (!reference_.column.IsAbout(cell)) return kInclude;
    const bool passes = reference_.column.Passes(cell);
    if (passes) times_.push_back(cell.timestamp());
    return {passes && !reference_.options.drop_reference, Step::kNextCell};
  }
  void TrimRow(std::vector<Cell>& cells) override {
    std::erase_if(cells, [&](Cell cell) {
      return !std::ranges::binary_search(times_, cell.timestamp(),
                                         std::greater<>());
    });
  }

 private:
  const Reference& reference_;
  std::vector<Timestamp> times_;  // Newest first, as they came.
};

constexpr Traits kJudgesRowsByValue = {
    .reads_values = true, .judges_whole_rows = true, .watches_cells = true};

Filter BuildRowTest(absl::string_view name, RowTest test) {
  Leaf leaf(name, kJudgesRowsByValue);
  const auto& [family, qualifier, comparison] = test.column;
  leaf.Key(family).Key(qualifier).Comparison(comparison->op,
                                             comparison->comparator);
  if (test.options.drop_if_missing || !test.options.latest_version_only) {
    leaf.Flag(test.options.drop_if_missing)
        .Flag(test.options.latest_version_only);
  }
  return leaf.Build<RowsByColumn>(std::move(test));
}

Filter BuildReference(Reference reference) {
  Leaf leaf("DependentColumnFilter", kJudgesRowsByValue);
  const auto& [family, qualifier, comparison] = reference.column;
  leaf.Key(family).Key(qualifier).Flag(reference.options.drop_reference);
  if (comparison) leaf.Comparison(comparison->op, comparison->comparator);
  return leaf.Build<CellsByReference>(std::move(reference));
}

}  // namespace
}  // namespace filter

Filter Filter::ColumnValue(absl::string_view family,
                           absl::string_view qualifier, CompareOp op,
                           const Comparator& comparator) {
  return filter::Leaf("ColumnValueFilter",
                      {.reads_values = true, .watches_cells = true})
      .Key(family)
      .Key(qualifier)
      .Comparison(op, comparator)
      .Build<filter::ColumnValues>(filter::ColumnTest(
          family, qualifier, filter::Comparison{op, comparator}));
}

Filter Filter::SingleColumnValue(absl::string_view family,
                                 absl::string_view qualifier, CompareOp op,
                                 const Comparator& comparator,
                                 SingleColumnOptions options) {
  return filter::BuildRowTest(
      "SingleColumnValueFilter",
      {.column = {family, qualifier, filter::Comparison{op, comparator}},
       .options = options,
       .hide_column = false});
}

Filter Filter::SingleColumnValueExclude(absl::string_view family,
                                        absl::string_view qualifier,
                                        CompareOp op,
                                        const Comparator& comparator,
                                        SingleColumnOptions options) {
  return filter::BuildRowTest(
      "SingleColumnValueExcludeFilter",
      {.column = {family, qualifier, filter::Comparison{op, comparator}},
       .options = options,
       .hide_column = true});
}

Filter Filter::DependentColumn(absl::string_view family,
                               absl::string_view qualifier,
                               DependentColumnOptions options) {
  return filter::BuildReference({{family, qualifier, std::nullopt}, options});
}

Filter Filter::DependentColumn(absl::string_view family,
                               absl::string_view qualifier, CompareOp op,
                               const Comparator& comparator,
                               DependentColumnOptions options) {
  return filter::BuildReference(
      {{family, qualifier, filter::Comparison{op, comparator}}, options});
}

}  // namespace stoa
