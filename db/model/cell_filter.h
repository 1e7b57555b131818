#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "stoa/cell.h"
#include "stoa/filter.h"

namespace stoa {

// A Filter at work in one read. It has state, and serves one thread. For each
// row the reader calls, in this order:
//
//   Done            true ends the whole scan; also asked before each cell
//   StartRow        false skips the row
//   Judge           for each visible cell of the requested columns and time
//                   range, in order, before the read's version limit applies
//   FinishRow       only if JudgesWholeRows, and StartRow returned true
class CellFilter {
 public:
  enum class Verdict : uint8_t {
    kInclude,
    kIncludeThenNextColumn,
    kIncludeThenNextRow,
    kSkip,
    kNextColumn,
    kNextRow,
    kSeek,  // Skips to the column that hint() names, within this row.
  };

  struct ColumnHint {
    absl::string_view family;
    absl::string_view qualifier;
  };

  virtual ~CellFilter() = default;

  virtual bool Done() const { return false; }

  // Forgets the previous row.
  virtual bool StartRow(absl::string_view /*row*/) { return true; }

  // Whether StartRow may only be called for rows with a cell to judge. Which
  // others are stored depends on flushes and compactions.
  virtual bool WatchesRows() const { return false; }

  // After a row that StartRow refused or Judge left with kNextRow: a key to
  // leap to, or empty for simply the next row. Going forward, no row below it
  // can pass; in reverse, no row at or above it. Valid until the next call.
  virtual absl::string_view RowHint() const { return {}; }

  virtual Verdict Judge(Cell /*cell*/) { return Verdict::kInclude; }

  // After kSeek: a column after the judged one. Valid until the next call.
  virtual ColumnHint hint() const { return {}; }

  // The value to return for the cell that Judge has just included. Valid until
  // the next call.
  virtual absl::string_view Transform(absl::string_view value) { return value; }

  // Whether any answer depends on cells' values. If not, Judge and Transform
  // may be given a stand-in for a large value, and Transform must not return
  // it.
  virtual bool NeedsValues() const { return true; }

  virtual bool JudgesWholeRows() const { return false; }

  // Erases from the row's included cells those that must not be returned.
  virtual void FinishRow(std::vector<Cell>& /*cells*/) {}
};

enum class Direction : uint8_t { kForward, kReverse };

// `filter` must be neither empty nor in error, and must outlive the result.
std::unique_ptr<CellFilter> StartFilter(const Filter& filter,
                                        Direction direction);

}  // namespace stoa
