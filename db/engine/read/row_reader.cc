#include "db/engine/read/row_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/engine/mob/mob_reference.h"
#include "db/model/cell_codec.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int kCellsBetweenPauses = 2048;
constexpr int kVersionsBeforeSeek = 4;
// What a thread that others wait for may copy for one call.
constexpr size_t kQuickReadBytes = 256 << 10;

absl::Status Validate(const CellSpec& spec) {
  if (spec.versions < 1) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a read must ask for at least one version, not %d", spec.versions));
  }
  if (spec.time.from < 0 || spec.time.to < spec.time.from) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the time range from %d to %d is negative or backwards",
                        spec.time.from, spec.time.to));
  }
  return spec.filter.empty() ? absl::OkStatus() : spec.filter.status();
}

}  // namespace

absl::Status RowReader::Open(const RegionView& view, ReadBounds bounds) {
  STOA_RETURN_IF_ERROR(Validate(spec_));
  if (!spec_.filter.empty()) {
    filter_ = StartFilter(spec_.filter, options_.direction);
    whole_rows_ = filter_->JudgesWholeRows();
  }
  bounds.time = spec_.time;
  return cells_.Open(view, spec_.columns, bounds, context_);
}

bool RowReader::StartRow() {
  ++context_.metrics.rows_examined;
  if (filter_ == nullptr) return true;
  left_early_ = false;
  on_first_cell_ = filter_->WatchesRows();
  if (on_first_cell_ && !cells_.Next()) return false;
  left_early_ = !filter_->StartRow(cells_.row());
  return !left_early_;
}

bool RowReader::NextCell() {
  return std::exchange(on_first_cell_, false) || cells_.Next();
}

absl::StatusOr<bool> RowReader::ReadCells(std::string& out,
                                          size_t pause_at_bytes) {
  if (!whole_rows_) return AppendCells(out, pause_at_bytes);
  STOA_ASSIGN_OR_RETURN(
      const bool stopped,
      AppendCells(unjudged_,
                  context_.may_block ? limits::kRowBytes : kQuickReadBytes));
  if (unjudged_.size() > limits::kRowBytes) return RowTooWide(cells_.row());
  if (!stopped || cells_.TakePause()) return false;
  JudgeWholeRow(out);
  return true;
}

absl::StatusOr<bool> RowReader::AppendCells(std::string& out,
                                            size_t pause_at_bytes) {
  for (int examined = 1; NextCell(); ++examined) {
    Cell cell = cells_.cell();
    if (filter_ != nullptr) {
      STOA_ASSIGN_OR_RETURN(const bool more, Offer(cell, out));
      if (!more) break;
    } else {
      if (cell.type() == CellType::kPut &&
          (spec_.versions == 1 || CountVersion(cell) == spec_.versions)) {
        cells_.SkipColumn();
      }
      if (!options_.keys_only && MobReference::Is(cell)) {
        STOA_RETURN_IF_ERROR(Fetch(cell));
      }
      AppendCell(cell, options_.keys_only ? "" : cell.value(), out);
    }

    if (out.size() >= pause_at_bytes || examined >= kCellsBetweenPauses ||
        fetched_ != nullptr) {
      fetched_.reset();
      return false;
    }
  }
  fetched_.reset();
  if (!cells_.status().ok()) return cells_.status();
  return true;
}

absl::StatusOr<bool> RowReader::Offer(Cell cell, std::string& out) {
  using Verdict = CellFilter::Verdict;
  if (filter_->Done()) return false;
  if (MobReference::Is(cell) && filter_->NeedsValues()) {
    STOA_RETURN_IF_ERROR(Fetch(cell));
  }

  const Verdict verdict = filter_->Judge(cell);
  switch (verdict) {
    case Verdict::kSkip:
      return true;
    case Verdict::kNextColumn:
      cells_.SkipColumn();
      return true;
    case Verdict::kNextRow:
      left_early_ = true;
      return false;
    case Verdict::kSeek:
      cells_.SkipTo(filter_->hint().family, filter_->hint().qualifier);
      return true;
    case Verdict::kInclude:
    case Verdict::kIncludeThenNextColumn:
    case Verdict::kIncludeThenNextRow:
      break;
  }

  // As in HBase, the filter also sees the first version beyond the read's
  // limit.
  const bool surplus =
      cell.type() == CellType::kPut && CountVersion(cell) > spec_.versions;
  if (surplus || verdict == Verdict::kIncludeThenNextColumn)
    cells_.SkipColumn();
  if (!surplus) {
    absl::string_view value = filter_->Transform(cell.value());
    if (options_.keys_only && !whole_rows_) {
      value = "";
    } else if (MobReference::Is(cell) && value == cell.value()) {
      STOA_RETURN_IF_ERROR(Fetch(cell));
      value = cell.value();
    }
    AppendCell(cell, value, out);
  }
  return verdict != Verdict::kIncludeThenNextRow;
}

absl::Status RowReader::Fetch(Cell& cell) {
  if (!context_.may_block) return WouldBlock();
  STOA_ASSIGN_OR_RETURN(fetched_, mob_.Follow(cell));
  cell = fetched_->cell();
  return absl::OkStatus();
}

int RowReader::CountVersion(Cell cell) {
  const absl::string_view column = cell.key().column_bytes();
  if (column != counted_column_) {
    counted_column_.assign(column.data(), column.size());
    counted_versions_ = 0;
  }
  return ++counted_versions_;
}

void RowReader::JudgeWholeRow(std::string& out) {
  const CellBlock row(unjudged_);
  std::vector<Cell> cells(row.begin(), row.end());
  filter_->FinishRow(cells);
  for (const Cell cell : cells) {
    AppendCell(cell, options_.keys_only ? "" : cell.value(), out);
  }
  unjudged_.clear();
}

absl::Status ReadRow(const RegionView& view, ReadPoint point,
                     absl::string_view row, const CellSpec& spec,
                     bool exists_only, MobReader& mob, ReadContext& context,
                     std::string& out) {
  RowReader reader(spec, {.keys_only = exists_only}, point, mob, context);
  STOA_RETURN_IF_ERROR(reader.Open(view, {.start = row, .one_row = true}));
  if (!reader.cells().SeekRow(row) || reader.cells().row() != row) {
    return reader.cells().status();
  }
  if (!context.may_block) reader.cells().AllowPauses();
  if ((reader.filter() != nullptr && reader.filter()->Done()) ||
      !reader.StartRow()) {
    return reader.cells().TakePause() ? WouldBlock() : reader.cells().status();
  }

  size_t pause_at_bytes =
      context.may_block ? limits::kRowBytes : kQuickReadBytes;
  if (exists_only) pause_at_bytes = 1;
  while (true) {
    STOA_ASSIGN_OR_RETURN(const bool ended,
                          reader.ReadCells(out, pause_at_bytes));
    if (exists_only && !out.empty()) {
      out.resize((++CellBlock(out).begin()).position() - out.data());
      return absl::OkStatus();
    }
    if (ended && !reader.cells().TakePause()) return absl::OkStatus();
    if (!context.may_block) return WouldBlock();
    if (out.size() > limits::kRowBytes) return RowTooWide(row);
  }
}

bool IsPlainGet(const RegionView& view, const GetRequest& request) {
  const CellSpec& spec = request.cells;
  if (request.exists_only || spec.versions != 1 || !spec.filter.empty() ||
      spec.time.from != 0 || spec.time.to != kLatest) {
    return false;
  }
  for (const Column& column : spec.columns) {
    if (column.qualifier) return false;
  }
  const std::vector<FamilySchema>& families = view.schema->table.families;
  for (size_t i = 0; i < families.size(); ++i) {
    const bool plain = families[i].ttl == absl::InfiniteDuration() &&
                       !view.stores[i].MayHaveMarkersOrTags();
    if (!plain && (spec.columns.empty() ||
                   std::ranges::count(spec.columns, families[i].name,
                                      &Column::family) > 0)) {
      return false;
    }
  }
  return true;
}

absl::Status ReadPlainRow(const RegionView& view, Sequence read_point,
                          const GetRequest& request, ReadContext& context,
                          std::string& out) {
  const absl::string_view row = request.row;
  Selection selection;
  STOA_RETURN_IF_ERROR(SelectColumns(view, request.cells.columns, selection));
  MergeCursor cells;
  STOA_RETURN_IF_ERROR(
      AddSources(selection, {.start = row, .one_row = true}, context, cells)
          .status());
  cells.StartAt(row);

  std::optional<CellKey> copied;  // The last one, in `out`.
  int older_versions = 0;
  for (int examined = 1;
       cells.valid() && CompareBytes(cells.cell().row(), row) == 0;
       ++examined) {
    const Cell cell = cells.cell();
    if (copied && cell.key().column_bytes() == copied->column_bytes()) {
      if (++older_versions > kVersionsBeforeSeek) {
        cells.SeekForward(SearchKey().AfterColumn(*copied));
        older_versions = 0;
        continue;
      }
    } else if (cells.sequence() <= read_point) {
      copied = AppendCell(cell, cell.value(), out).key();
      older_versions = 0;
    }
    if (!context.may_block &&
        (out.size() >= kQuickReadBytes || examined >= kCellsBetweenPauses)) {
      return WouldBlock();
    }
    if (out.size() > limits::kRowBytes) return RowTooWide(row);
    cells.Next();
  }
  return cells.status();
}

absl::Status RowTooWide(absl::string_view row) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "row '%s' is wider than the %d MiB that can be read whole; ask for fewer "
      "columns, or scan it in pieces",
      Printable(row), limits::kRowBytes >> 20));
}

}  // namespace stoa
