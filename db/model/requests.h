#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "db/model/cell_filter.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/schema.h"

// What can be asked of one region, and what it answers.
namespace stoa {

// Unique in a database, and never used again.
using RegionId = uint64_t;
inline constexpr RegionId kMetaRegion = 1;

struct GetRequest {
  std::string row;
  CellSpec cells;
  // The answer is then at most one cell, without its value.
  bool exists_only = false;
};

// Makes a write take effect once, however often it is sent.
struct CallId {
  uint64_t client = 0;  // Random. 0 means a call that is never sent twice.
  uint64_t number = 0;  // Rises with each of the client's writes.
  // The client has finished with every lower number. The region forgets their
  // answers, and refuses them from then on.
  uint64_t oldest_open = 0;
};

// Applies every mutation or none: all conditions are checked first. The rows
// are distinct, and lie in one region.
struct WriteRequest {
  absl::InlinedVector<RowMutation, 1> rows;
  Durability durability = Durability::kDefault;
  CallId id;
};

// The part of a scan that falls to one region.
struct ScanPlan {
  KeyRange range;  // Must lie within the region.
  Direction direction = Direction::kForward;
  CellSpec cells;
  bool raw = false;
  int64_t row_limit = 0;  // 0 means none.
  // Lets a page end in mid-row. Otherwise a row past limits::kRowBytes fails.
  bool split_rows = false;
  // If not empty, the bytes of a CellKey in the first row of `range`: that
  // row's cells up to and including it were delivered already.
  std::string resume_after;
  // How many scanners in succession were lost before they got past that point.
  // Each doubles the time that the next one has to get there in one page.
  uint32_t restarts = 0;
  // If set, pages carry totals instead of cells.
  std::optional<AggregateKind> aggregate;
};

// How far a page got. A page ends by size or by time, and so may have no cells.
struct ScanProgress {
  enum class State : uint8_t {
    kMore,
    kRangeDone,  // The scan goes on in the next region.
    kScanDone,   // The filter or the row limit has ended the whole scan.
  };

  State state = State::kMore;
  // With kMore: the part of the plan's range that is not finished.
  KeyRange remaining;
  // With kMore and `split_rows`: the page's last row, the first of `remaining`,
  // may have more cells. A page without cells that stays within such a row says
  // so too.
  bool mid_row = false;
  // Of this page alone.
  ScanMetrics metrics;
  Totals totals;
};

}  // namespace stoa
