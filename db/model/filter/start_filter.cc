// Presents a tree of evaluators to a reader.

#include "db/base/check.h"
#include "db/model/cell_filter.h"
#include "db/model/filter/node.h"
#include "stoa/limits.h"

namespace stoa {
namespace {

using filter::Step;

// The hint that leaves the region, but not the scan.
absl::string_view PastEveryRow(Direction direction) {
  static const auto* const kAboveAll =
      new std::string(limits::kRowKeyBytes + 1, '\xFF');
  return direction == Direction::kForward ? absl::string_view(*kAboveAll)
                                          : absl::string_view("\0", 1);
}

class TreeFilter final : public CellFilter {
 public:
  TreeFilter(const Filter& filter, Direction direction)
      : direction_(direction),
        traits_(Filter::Node::Of(filter).traits),
        root_(filter::Start(filter, {direction})) {}

  bool Done() const override { return root_->Done() && root_->EndsScan(); }

  bool StartRow(absl::string_view row) override {
    return !root_->Done() && root_->StartRow(row);
  }

  bool WatchesRows() const override { return traits_.watches_rows; }

  absl::string_view RowHint() const override {
    return root_->Done() ? PastEveryRow(direction_) : root_->RowHint();
  }

  Verdict Judge(Cell cell) override {
    if (traits_.watches_cells && root_->Done()) return Verdict::kNextRow;
    const auto [include, step] = root_->Judge(cell);
    switch (step) {
      case Step::kNextCell:
        return include ? Verdict::kInclude : Verdict::kSkip;
      case Step::kNextColumn:
        return include ? Verdict::kIncludeThenNextColumn : Verdict::kNextColumn;
      case Step::kNextFamily:
        return SeekTo(cell.family(), std::nullopt);
      case Step::kSeek:
        return SeekTo(cell.family(), root_->SeekTarget());
      case Step::kNextRow:
        break;
    }
    return Verdict::kNextRow;
  }

  ColumnHint hint() const override { return {family_, qualifier_}; }

  absl::string_view Transform(absl::string_view value) override {
    return root_->Transform(value);
  }

  bool NeedsValues() const override {
    return traits_.reads_values || !traits_.replaces_values;
  }

  bool JudgesWholeRows() const override { return traits_.judges_whole_rows; }

  void FinishRow(std::vector<Cell>& cells) override {
    root_->TrimRow(cells);
    if (!cells.empty() && root_->DropsRow()) cells.clear();
  }

 private:
  Verdict SeekTo(absl::string_view family,
                 std::optional<absl::string_view> qualifier) {
    family_.assign(family.data(), family.size());
    if (!qualifier) family_ += '\0';
    qualifier_ = qualifier.value_or("");
    return Verdict::kSeek;
  }

  const Direction direction_;
  const filter::Traits traits_;
  const std::unique_ptr<filter::Evaluator> root_;
  std::string family_;
  absl::string_view qualifier_;
};

}  // namespace

std::unique_ptr<CellFilter> StartFilter(const Filter& filter,
                                        Direction direction) {
  STOA_CHECK(!filter.empty() && filter.status().ok());
  return std::make_unique<TreeFilter>(filter, direction);
}

}  // namespace stoa
