#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "db/engine/read/merge_cursor.h"

namespace stoa {

struct CopyLimits {
  absl::string_view stop;  // The first row not wanted; empty means none.
  int64_t rows = 0;
  size_t bytes = 0;  // Of the output. The last cell may go past it.
};

// The short cut for the most common scan, over cells with no marker and no tag:
// appends the newest cell of each column to the CellBlock `out`, and returns
// the number of rows.
//
// It starts and stops at the beginning of a row. It stops early at a row that
// does not fit or has many versions, which the general way handles better.
int64_t CopyNewestCells(MergeCursor& cells, Sequence read_point,
                        const CopyLimits& limits, std::string& out);

}  // namespace stoa
