#pragma once

#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/engine/cursor.h"
#include "db/engine/read/merge_cursor.h"
#include "db/engine/region_view.h"
#include "stoa/query.h"

namespace stoa {

// The columns that a read wants from one family.
struct FamilySelection {
  const FamilySchema* schema = nullptr;
  const Store* store = nullptr;
  // Sorted and distinct. Empty means all.
  absl::InlinedVector<absl::string_view, 2> qualifiers;
};

// Sorted by family. Points into a view and into the columns that were asked
// for.
using Selection = absl::InlinedVector<FamilySelection, 2>;

// No columns select everything. An unknown family is INVALID_ARGUMENT.
absl::Status SelectColumns(const RegionView& view,
                           absl::Span<const Column> columns,
                           Selection& selection);

// The rows and times that a read covers.
struct ReadBounds {
  absl::string_view start;
  absl::string_view stop;  // Empty means open.
  bool one_row = false;    // Only `start`.
  TimeRange time;
};

// What any of a read's sources may hold, up to its read point.
struct SourceTraits {
  bool markers = false;
  bool tags = false;
};

// Adds a cursor for each MemStore and file that can bear on the read.
absl::StatusOr<SourceTraits> AddSources(const Selection& selection,
                                        const ReadBounds& bounds,
                                        ReadContext& context,
                                        MergeCursor& merge);

}  // namespace stoa
