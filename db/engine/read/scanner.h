#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "db/engine/read/row_reader.h"
#include "db/engine/region_view.h"
#include "db/model/requests.h"

namespace stoa {

struct PageLimits {
  size_t bytes = 0;
  absl::Duration time;
  // If false, a page that needs the disk, or does not end the scan quickly, is
  // WouldBlock.
  bool may_block = true;
};

// Reads a range of one region in pages, all at one read point. For one thread
// at a time. After any error it is of no more use.
//
// A page can end by time within a row. Unless the plan splits rows, the scanner
// then keeps that row's cells or totals until the row ends, so another scanner
// can always take over from its start.
class Scanner {
 public:
  Scanner(ScanPlan plan, std::shared_ptr<const RegionView> view,
          ReadPoint point, MobReader& mob);

  // Fills the empty CellBlock `out`.
  absl::Status ReadPage(const PageLimits& limits, std::string& out,
                        ScanProgress& progress);

  const RegionView& view() const { return *view_; }

 private:
  using State = ScanProgress::State;

  absl::Status Open();
  absl::StatusOr<State> ReadRows(const PageLimits& limits, std::string& out,
                                 Totals& totals);
  // How the page ends, unless it should take another row.
  std::optional<State> EndBeforeRow(const PageLimits& limits,
                                    const std::string& out);
  // Whether the scan wants the newest cell of every column, and nothing can
  // hide one.
  bool IsPlain();
  void CopyPlainRows(const PageLimits& limits, std::string& out);
  bool IsAtLimit() const { return rows_ > 0 && rows_ == plan_.row_limit; }
  // These two return false if the page must end first.
  bool FindFirstCell(const PageLimits& limits);
  absl::StatusOr<bool> ReadRowOrPiece(const PageLimits& limits,
                                      std::string& out);
  absl::StatusOr<bool> ReadSomeCells(std::string& out, size_t pause_at_bytes);
  bool NextCellHasSameKey();
  void DropDelivered(std::string& out, size_t from);
  absl::Status AddToRowTotals(CellBlock cells);
  void MoveToNextRow();
  void Arrive(bool found);
  bool TimeIsUp();
  bool TimeIsUpInRow(const PageLimits& limits);
  KeyRange Remaining();

  ScanPlan plan_;
  const std::shared_ptr<const RegionView> view_;
  ReadContext context_;
  RowReader reader_;
  bool opened_ = false;
  bool on_row_ = false;      // The reader is on a row within the range.
  bool in_row_ = false;      // And has started it.
  bool row_counts_ = false;  // It has given a cell.
  std::string held_cells_;   // Those that no page could take yet.
  Totals row_totals_;
  int64_t rows_ = 0;
  // How often a page may outlast its time to get past where the scan began.
  int64_t extensions_ = 0;
  absl::Duration page_deadline_;
  uint32_t rows_since_clock_ = 0;
};

}  // namespace stoa
