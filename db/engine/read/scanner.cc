#include "db/engine/read/scanner.h"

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
    progress.mid_row = in_row_;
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
      in_row_ = reader_.StartRow();
      row_counts_ = false;
    }
    if (in_row_) {
      STOA_ASSIGN_OR_RETURN(const bool ended,
                            ReadRowOrPiece(limits, out, totals));
      if (!ended) return State::kMore;
      in_row_ = false;
      if (row_counts_ && plan_.aggregate) ++totals.rows;
      if (row_counts_) ++rows_;
      if (IsAtLimit()) return State::kScanDone;
    }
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

absl::StatusOr<bool> Scanner::ReadRowOrPiece(const PageLimits& limits,
                                             std::string& out, Totals& totals) {
  const size_t row_start = out.size();
  size_t pause_at_bytes = limits.bytes;
  while (true) {
    const size_t piece_start = out.size();
    STOA_ASSIGN_OR_RETURN(const bool ended,
                          reader_.ReadCells(out, pause_at_bytes));
    row_counts_ |= out.size() > piece_start;
    if (!plan_.resume_after.empty()) DropDelivered(out, piece_start);
    if (plan_.aggregate) {
      STOA_RETURN_IF_ERROR(AddToTotals(CellBlock(out), totals));
      out.clear();
    }
    if (ended) return true;

    if (!limits.may_block) return WouldBlock();
    if (plan_.aggregate) continue;
    if (plan_.split_rows) {
      if (out.size() >= limits.bytes || TimeIsUp()) return false;
    } else {
      pause_at_bytes = row_start + limits::kRowBytes;
      if (out.size() > pause_at_bytes) return RowTooWide(reader_.cells().row());
    }
  }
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

absl::Status Scanner::AddToTotals(CellBlock cells, Totals& totals) const {
  for (const Cell cell : cells) {
    ++totals.cells;
    if (plan_.aggregate == AggregateKind::kCount) continue;
    const std::optional<int64_t> value = DecodeInt64(cell.value());
    if (!value) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "row '%s', column '%s:%s' is %d bytes wide, but a counter is 8",
          Printable(cell.row()), cell.family(), Printable(cell.qualifier()),
          cell.value().size()));
    }
    totals += {.sum = *value, .min = value, .max = value};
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

KeyRange Scanner::Remaining() {
  const absl::string_view row = reader_.cells().row();
  if (plan_.direction == Direction::kForward) {
    return {std::string(row), plan_.range.stop};
  }
  return {plan_.range.start, KeyAfter(row)};
}

}  // namespace stoa
