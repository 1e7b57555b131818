#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/engine/read/delete_tracker.h"
#include "db/engine/read/merge_cursor.h"
#include "db/engine/read/newest_cells.h"
#include "db/engine/read/selection.h"
#include "db/model/cell_order.h"

namespace stoa {

// The moment that a read sees.
struct ReadPoint {
  Sequence sequence = 0;
  int64_t now_ms = 0;
  // Cells of a mutation in the making, later than all others; or null.
  const MemStore* pending = nullptr;
};

// Walks, row by row, the cells that the data model says exist: the puts of the
// selected columns that are neither deleted, expired nor pushed out by their
// family's version limit, and lie in the time range. That limit counts versions
// outside the range too. For one thread.
class VisibleCells {
 public:
  // In a raw walk, markers and hidden puts count as cells.
  VisibleCells(ReadPoint point, bool raw) : point_(point), raw_(raw) {}

  // The view, the columns and the context must outlive this. A seek must
  // follow.
  absl::Status Open(const RegionView& view, absl::Span<const Column> columns,
                    const ReadBounds& bounds, ReadContext& context);

  // These move to a row that has stored cells, visible or not, and return false
  // if there is none. Their argument may be row().
  bool SeekRow(absl::string_view at_or_after);
  bool SeekRowBefore(absl::string_view row);  // Empty means the last row.
  bool NextRow();

  absl::string_view row() const { return {column_.data() + 2, row_bytes_}; }

  // Moves to the row's next cell; false at the end of the row.
  bool Next();
  Cell cell() const { return merge_.cell(); }
  // Makes the next call of Next stay on this cell.
  void Unread() { unread_ = true; }

  // Once pauses are allowed, Next also returns false after it has passed over
  // many cells. TakePause then says so, and Next can go on.
  void AllowPauses() { may_pause_ = true; }
  bool TakePause() { return std::exchange(paused_, false); }

  // Whether the first visible cell of each stored column is just its newest.
  bool IsPlain() const;
  // From the start of a row of a plain walk: see CopyNewestCells. It is a move
  // to a row, like those above.
  bool CopyRows(const CopyLimits& limits, std::string& out, int64_t& rows);

  // These change where the next call of Next goes.
  void SkipColumn();
  void SkipTo(absl::string_view family, absl::string_view qualifier);

  // Check it when a move returns false.
  const absl::Status& status() const { return merge_.status(); }

 private:
  // So many cells are stepped over before a seek is the cheaper way on.
  static constexpr int kStepsBeforeSeek = 4;
  static constexpr int kStepsBetweenPauses = 2048;

  // A selected family, with what is the same for all of its rows.
  struct Family {
    absl::string_view name;
    Timestamp expired_up_to = -1;
  };

  bool PauseIfDue();
  bool EnterRow();
  void EnterFamily(absl::string_view family);
  void EnterColumn(CellKey key);
  bool Admit(Cell cell, Sequence sequence);
  void AddMarker(CellKey key, Sequence sequence);
  void SeekToWanted();
  void RememberColumn(CellKey key);

  const ReadPoint point_;
  const bool raw_;
  TimeRange time_;
  Selection selection_;
  absl::InlinedVector<Family, 2> families_;  // Beside `selection_`.
  MergeCursor merge_;
  bool has_markers_ = false;
  bool has_tags_ = false;
  SearchKey search_;
  DeleteTracker deletes_;
  bool may_pause_ = false;
  bool paused_ = false;
  int steps_to_pause_ = kStepsBetweenPauses;

  // The row.
  size_t row_bytes_ = 0;
  bool on_cell_ = false;       // Next has returned the cell under the cursor.
  bool unread_ = false;        // And must return it again.
  bool past_row_ = false;      // The cursor is known to be in a later row.
  bool row_finished_ = false;  // No selected column is left in it.
  bool has_skip_target_ = false;
  std::string skip_family_;
  std::string skip_qualifier_;

  // The family: the first selected one that is not behind the cursor.
  size_t family_ = 0;
  bool in_family_ = false;
  // Everything below this timestamp is known to be deleted.
  Timestamp family_floor_ = 0;
  // The first selected qualifier that is not behind the cursor.
  size_t qualifier_ = 0;

  // The column, as CellKey::column_bytes; only the first `column_bytes_` count.
  absl::InlinedVector<char, 96> column_;
  size_t column_bytes_ = 0;
  bool column_wanted_ = false;
  // The column with the empty qualifier, where family markers lie, must be read
  // even if it is not wanted.
  bool reading_markers_ = false;
  Timestamp column_floor_ = 0;
  Timestamp last_version_ = -1;
  int versions_ = 0;
};

}  // namespace stoa
