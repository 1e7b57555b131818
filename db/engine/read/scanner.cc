#include "db/engine/read/scanner.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/base/clock.h"
#include "db/model/cell_codec.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr uint32_t kRowsBetweenClockReads = 64;
constexpr uint32_t kMostDoublings = 32;

}  // namespace

Scanner::Scanner(ScanPlan plan, std::shared_ptr<const RegionView> view,
                 ReadPoint point, MobReader& mob)
    : plan_(std::move(plan)),
      view_(std::move(view)),
      reader_(plan_.cells,
              {.direction = plan_.direction,
               .raw = plan_.raw,
               .keys_only = plan_.aggregate == AggregateKind::kCount},
              point, mob, context_) {}

absl::Status Scanner::ReadPage(const PageLimits& limits, std::string& out,
                               ScanProgress& progress) {
  context_.may_block = limits.may_block;
  page_deadline_ = Uptime() + limits.time;
  rows_since_clock_ = 0;
  if (!std::exchange(opened_, true)) STOA_RETURN_IF_ERROR(Open());
  if (on_row_ && !in_row_ && IsPlain()) CopyPlainRows(limits, out);
  STOA_ASSIGN_OR_RETURN(progress.state, ReadRows(limits, out, progress.totals));

  if (progress.state == State::kMore) {
    if (!limits.may_block) return WouldBlock();
    progress.remaining = Remaining();
    progress.mid_row = in_row_ && plan_.split_rows;
  }
  progress.metrics = std::exchange(context_.metrics, {});
  return absl::OkStatus();
}

absl::StatusOr<Scanner::State> Scanner::ReadRows(const PageLimits& limits,
                                                 std::string& out,
                                                 Totals& totals) {
  while (true) {
    if (!in_row_) {
      STOA_RETURN_IF_ERROR(reader_.cells().status());
      if (const std::optional<State> end = EndBeforeRow(limits, out))
        return *end;
      if (!FindFirstCell(limits)) return State::kMore;
      in_row_ = reader_.StartRow();
      row_counts_ = false;
    }
    if (in_row_) {
      STOA_ASSIGN_OR_RETURN(const bool ended, ReadRowOrPiece(limits, out));
      if (!ended) return State::kMore;
      in_row_ = false;
      if (row_counts_ && plan_.aggregate) {
        totals += std::exchange(row_totals_, {});
        ++totals.rows;
      }
      if (row_counts_) ++rows_;
      if (IsAtLimit()) return State::kScanDone;
    }
    extensions_ = 0;
    MoveToNextRow();
  }
}

std::optional<Scanner::State> Scanner::EndBeforeRow(const PageLimits& limits,
                                                    const std::string& out) {
  const CellFilter* const filter = reader_.filter();
  if ((filter != nullptr && filter->Done()) || IsAtLimit())
    return State::kScanDone;
  if (!on_row_) return State::kRangeDone;
  if (out.size() >= limits.bytes ||
      (++rows_since_clock_ > kRowsBetweenClockReads && TimeIsUp())) {
    return State::kMore;
  }
  return std::nullopt;
}

absl::Status Scanner::Open() {
  const KeyRange& range = plan_.range;
  if (plan_.row_limit < 0) {
    return absl::InvalidArgumentError("a scan's limit cannot be negative");
  }
  if (!plan_.resume_after.empty() &&
      !IsWellFormed(CellKey(plan_.resume_after))) {
    return absl::InvalidArgumentError("a scan's resume key is malformed");
  }
  const bool one_row = range.stop.size() == range.start.size() + 1 &&
                       range.stop == KeyAfter(range.start);
  STOA_RETURN_IF_ERROR(
      reader_.Open(*view_, {range.start, range.stop, one_row}));
  if (plan_.split_rows && reader_.filter() != nullptr &&
      reader_.filter()->JudgesWholeRows()) {
    return absl::InvalidArgumentError(
        "this filter judges whole rows, so they cannot be scanned in pieces");
  }
  reader_.cells().AllowPauses();
  extensions_ = (int64_t{1} << std::min(plan_.restarts, kMostDoublings)) - 1;
  context_.metrics.regions = 1;
  Arrive(plan_.direction == Direction::kForward
             ? reader_.cells().SeekRow(range.start)
             : reader_.cells().SeekRowBefore(range.stop));
  return absl::OkStatus();
}

bool Scanner::IsPlain() {
  return plan_.direction == Direction::kForward && plan_.cells.versions == 1 &&
         reader_.filter() == nullptr && !plan_.aggregate &&
         plan_.resume_after.empty() && reader_.cells().IsPlain();
}

void Scanner::CopyPlainRows(const PageLimits& limits, std::string& out) {
  const CopyLimits copy{.stop = plan_.range.stop,
                        .rows = plan_.row_limit > 0
                                    ? plan_.row_limit - rows_
                                    : std::numeric_limits<int64_t>::max(),
                        .bytes = limits.bytes};
  int64_t rows = 0;
  Arrive(reader_.cells().CopyRows(copy, out, rows));
  rows_ += rows;
  context_.metrics.rows_examined += rows;
}

// The reader cannot pause on its way to the first cell for these filters.
bool Scanner::FindFirstCell(const PageLimits& limits) {
  const CellFilter* const filter = reader_.filter();
  if (filter == nullptr || !filter->WatchesRows()) return true;

  VisibleCells& cells = reader_.cells();
  bool found = cells.Next();
  for (; cells.TakePause(); found = cells.Next()) {
    if (!limits.may_block || TimeIsUpInRow(limits)) return false;
  }
  if (found) cells.Unread();
  return true;
}

absl::StatusOr<bool> Scanner::ReadRowOrPiece(const PageLimits& limits,
                                             std::string& out) {
  const size_t row_start = out.size();
  // If there are any, this row is the first of the page.
  if (!held_cells_.empty()) out = std::exchange(held_cells_, {});
  const bool whole = !plan_.split_rows && !plan_.aggregate;
  const size_t pause_at_bytes =
      whole && limits.may_block ? row_start + limits::kRowBytes : limits.bytes;
  while (true) {
    STOA_ASSIGN_OR_RETURN(const bool ended, ReadSomeCells(out, pause_at_bytes));
    if (ended) return true;
    if (!limits.may_block) return WouldBlock();
    if (whole && out.size() > pause_at_bytes) {
      return RowTooWide(reader_.cells().row());
    }
    if (!whole && !out.empty()) extensions_ = 0;
    if (!whole && out.size() >= limits.bytes) return false;
    if (TimeIsUpInRow(limits)) break;
  }
  if (whole) {
    held_cells_ = std::move(out);
    out.assign(held_cells_, 0, row_start);
    held_cells_.erase(0, row_start);
  }
  return false;
}

// Returns whether the row has ended.
absl::StatusOr<bool> Scanner::ReadSomeCells(std::string& out,
                                            size_t pause_at_bytes) {
  const size_t start = out.size();
  bool stopped = false;
  // A scan resumes after a key, so no piece may end between cells that share
  // one.
  do {
    STOA_ASSIGN_OR_RETURN(stopped, reader_.ReadCells(out, pause_at_bytes));
  } while (!stopped && plan_.raw && plan_.split_rows && NextCellHasSameKey());
  row_counts_ |= out.size() > start;
  if (!plan_.resume_after.empty()) DropDelivered(out, start);
  if (plan_.aggregate) {
    STOA_RETURN_IF_ERROR(AddToRowTotals(CellBlock(out)));
    out.clear();
  }
  return stopped && !reader_.cells().TakePause();
}

bool Scanner::NextCellHasSameKey() {
  VisibleCells& cells = reader_.cells();
  const std::string key(cells.cell().key().bytes());
  if (!cells.Next()) {
    cells.TakePause();
    return false;
  }
  cells.Unread();
  return cells.cell().key().bytes() == key;
}

// The row is read from its start, because a filter's verdicts depend on that.
void Scanner::DropDelivered(std::string& out, size_t from) {
  const CellKey delivered(plan_.resume_after);
  const CellBlock cells(absl::string_view(out).substr(from));
  auto first_new = cells.begin();
  while (first_new != cells.end() && (*first_new).row() == delivered.row() &&
         CompareKeys((*first_new).key(), delivered) <= 0) {
    ++first_new;
  }
  if (first_new != cells.end()) plan_.resume_after.clear();
  out.erase(from, first_new.position() - cells.bytes().data());
}

absl::Status Scanner::AddToRowTotals(CellBlock cells) {
  for (const Cell cell : cells) {
    ++row_totals_.cells;
    if (plan_.aggregate == AggregateKind::kCount) continue;
    const std::optional<int64_t> value = DecodeInt64(cell.value());
    if (!value) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "row '%s', column '%s:%s' is %d bytes wide, but a counter is 8",
          Printable(cell.row()), cell.family(), Printable(cell.qualifier()),
          cell.value().size()));
    }
    row_totals_ += {.sum = *value, .min = value, .max = value};
  }
  return absl::OkStatus();
}

void Scanner::MoveToNextRow() {
  VisibleCells& cells = reader_.cells();
  const absl::string_view hint =
      reader_.left_early() ? reader_.filter()->RowHint() : "";
  if (plan_.direction == Direction::kReverse) {
    Arrive(cells.SeekRowBefore(
        !hint.empty() && hint < cells.row() ? hint : cells.row()));
  } else if (!hint.empty() && hint > cells.row()) {
    Arrive(cells.SeekRow(hint));
  } else {
    Arrive(cells.NextRow());
  }
}

void Scanner::Arrive(bool found) {
  const KeyRange& range = plan_.range;
  on_row_ = found;
  if (!found) return;
  const absl::string_view row = reader_.cells().row();
  on_row_ = plan_.direction == Direction::kForward
                ? range.stop.empty() || CompareBytes(row, range.stop) < 0
                : CompareBytes(row, range.start) >= 0;
}

bool Scanner::TimeIsUp() {
  rows_since_clock_ = 0;
  return Uptime() >= page_deadline_;
}

// Without extensions, a scan whose scanners keep being dropped could begin the
// same row for ever.
bool Scanner::TimeIsUpInRow(const PageLimits& limits) {
  if (!TimeIsUp()) return false;
  if (extensions_ == 0) return true;
  --extensions_;
  page_deadline_ = Uptime() + limits.time;
  return false;
}

KeyRange Scanner::Remaining() {
  const absl::string_view row = reader_.cells().row();
  if (plan_.direction == Direction::kForward) {
    return {std::string(row), plan_.range.stop};
  }
  return {plan_.range.start, KeyAfter(row)};
}

}  // namespace stoa
