#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/mob/mob_reader.h"
#include "db/engine/read/visible_cells.h"
#include "db/model/cell_filter.h"
#include "db/model/requests.h"

namespace stoa {

// Turns visible cells into the cells of an answer: applies the read's filter
// and version limit, and follows MOB references. For one thread.
class RowReader {
 public:
  struct Options {
    Direction direction = Direction::kForward;
    bool raw = false;
    bool keys_only = false;  // Leaves every value out.
  };

  // All references must outlive the reader.
  RowReader(const CellSpec& spec, Options options, ReadPoint point,
            MobReader& mob, ReadContext& context)
      : spec_(spec),
        options_(options),
        mob_(mob),
        context_(context),
        cells_(point, options.raw) {}

  // INVALID_ARGUMENT for a bad spec. `bounds.time` is taken from the spec.
  absl::Status Open(const RegionView& view, ReadBounds bounds);

  // The caller moves these from row to row.
  VisibleCells& cells() { return cells_; }
  // Null if the read has none.
  const CellFilter* filter() const { return filter_.get(); }

  // Begins the row that cells() is on. False if it can be passed over.
  bool StartRow();

  // Appends the row's cells to the CellBlock `out`. Returns true at the end of
  // the row, or false once `out` has reached `pause_at_bytes`, many cells have
  // been examined or a MOB value has been read; call it again to go on. With a
  // filter that judges whole rows, all cells come with the last call.
  absl::StatusOr<bool> ReadCells(std::string& out, size_t pause_at_bytes);

  // After the end of a row: whether the filter may know a row to leap to.
  bool left_early() const { return left_early_; }

 private:
  absl::StatusOr<bool> AppendCells(std::string& out, size_t pause_at_bytes);
  bool NextCell();
  // Returns false to leave the row.
  absl::StatusOr<bool> Offer(Cell cell, std::string& out);
  absl::Status Fetch(Cell& cell);
  // Counts a version of the cell's column, and returns how many it now has.
  int CountVersion(Cell cell);
  void JudgeWholeRow(std::string& out);

  const CellSpec& spec_;
  const Options options_;
  MobReader& mob_;
  ReadContext& context_;
  VisibleCells cells_;
  std::unique_ptr<CellFilter> filter_;
  bool whole_rows_ = false;
  std::string unjudged_;  // With `whole_rows_`: the row so far.
  bool left_early_ = false;
  bool on_first_cell_ = false;  // StartRow has moved to it.
  std::unique_ptr<MobReader::Found> fetched_;
  std::string counted_column_;
  int counted_versions_ = 0;
};

// Appends one whole row to the CellBlock `out`. With `context.may_block` false,
// a row that takes long to read is WouldBlock too.
absl::Status ReadRow(const RegionView& view, ReadPoint point,
                     absl::string_view row, const CellSpec& spec,
                     bool exists_only, MobReader& mob, ReadContext& context,
                     std::string& out);

// The short cut for the most common get: the newest cell of each column of
// whole families that have no marker, tag or TTL. Ask after taking the read
// point.
bool IsPlainGet(const RegionView& view, const GetRequest& request);
// Gives what ReadRow would. Requires IsPlainGet.
absl::Status ReadPlainRow(const RegionView& view, Sequence read_point,
                          const GetRequest& request, ReadContext& context,
                          std::string& out);

// The error for a row past limits::kRowBytes.
absl::Status RowTooWide(absl::string_view row);

}  // namespace stoa
