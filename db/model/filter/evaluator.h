#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/model/cell_filter.h"
#include "stoa/cell.h"

namespace stoa::filter {

// Where to go on after a cell. What HBase calls NEXT_ROW is kNextFamily, since
// it reads each family by itself.
enum class Step : uint8_t {
  kNextCell,
  kNextColumn,
  kNextFamily,
  kNextRow,
  kSeek,  // To Evaluator::SeekTarget.
};

struct Ruling {
  bool include;
  Step step;  // At most kNextColumn if the cell is included.

  bool operator==(const Ruling&) const = default;
};

inline constexpr Ruling kInclude = {true, Step::kNextCell};
constexpr Ruling Refuse(Step step) { return {false, step}; }

// An evaluator's place in a read.
struct Context {
  Direction direction;
  // Whether the steps that it takes can change another filter's answer, as
  // when one before it counts cells. Then they must be HBase's very steps.
  bool watched = false;
  // Whether it may be Done sooner than HBase's version is. Not in an OR whose
  // other members can be Done for just a row: that would end the whole list.
  bool may_end_early = true;

  bool forward() const { return direction == Direction::kForward; }
  // Whether the scan reaches row `a` before row `b`.
  bool Precedes(absl::string_view a, absl::string_view b) const {
    return forward() ? a < b : a > b;
  }
  // The step for a filter that will refuse the rest of the row.
  Step RestOfRow() const {
    return watched ? Step::kNextFamily : Step::kNextRow;
  }
};

// One node of a Filter at work in one read. The calls are CellFilter's, but a
// node in a list is also shown rows and cells that it has refused.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual bool Done() const { return false; }
  // Once Done: false if the next region deserves a fresh start.
  virtual bool EndsScan() const { return true; }

  virtual bool StartRow(absl::string_view /*row*/) { return true; }
  // Empty unless StartRow refused the row.
  virtual absl::string_view RowHint() const { return {}; }

  virtual Ruling Judge(Cell /*cell*/) { return kInclude; }
  // After kSeek: a later qualifier of the family, or nullopt for its end. It
  // lasts as long as the Filter.
  virtual std::optional<absl::string_view> SeekTarget() const {
    return std::nullopt;
  }
  virtual absl::string_view Transform(absl::string_view value) { return value; }

  // At the end of a row. DropsRow is asked at most once, if cells remain.
  virtual void TrimRow(std::vector<Cell>& /*cells*/) {}
  virtual bool DropsRow() { return false; }
};

}  // namespace stoa::filter
