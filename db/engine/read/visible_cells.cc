#include "db/engine/read/visible_cells.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "db/engine/tags.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// No row is this long, so cutting a bound here moves it past none.
constexpr size_t kBoundBytes = limits::kRowKeyBytes + 1;

absl::string_view AfterAllRows() {
  static const auto* const bound = new std::string(kBoundBytes, '\xFF');
  return *bound;
}

bool Equal(absl::string_view a, absl::string_view b) {
  return a.size() == b.size() && CompareBytes(a, b) == 0;
}

}  // namespace

absl::Status VisibleCells::Open(const RegionView& view,
                                absl::Span<const Column> columns,
                                const ReadBounds& bounds,
                                ReadContext& context) {
  time_ = bounds.time;
  STOA_RETURN_IF_ERROR(SelectColumns(view, columns, selection_));
  for (const FamilySelection& family : selection_) {
    families_.push_back(
        {family.schema->name, ExpiredUpTo(*family.schema, point_.now_ms)});
  }
  STOA_ASSIGN_OR_RETURN(const SourceTraits sources,
                        AddSources(selection_, bounds, context, merge_));
  has_markers_ = sources.markers;
  has_tags_ = sources.tags;
  if (point_.pending != nullptr) {
    has_markers_ |= point_.pending->has_markers();
    merge_.Add(point_.pending->NewCursor());
  }
  return absl::OkStatus();
}

bool VisibleCells::SeekRow(absl::string_view at_or_after) {
  merge_.Seek(search_.FirstOnRow(at_or_after.substr(0, kBoundBytes)));
  return EnterRow();
}

bool VisibleCells::SeekRowBefore(absl::string_view row) {
  const std::optional<std::string> last =
      merge_.LastRowBefore(search_.FirstOnRow(
          row.empty() ? AfterAllRows() : row.substr(0, kBoundBytes)));
  // A MemStore may have gained rows since, but none can have lost this one.
  return last && SeekRow(*last);
}

bool VisibleCells::NextRow() {
  for (int steps = 0;
       !past_row_ && merge_.valid() && Equal(cell().row(), row()); ++steps) {
    if (steps < kStepsBeforeSeek) {
      merge_.Next();
    } else {
      merge_.SeekForward(search_.AfterRow(row()));
    }
  }
  return EnterRow();
}

bool VisibleCells::IsPlain() const {
  return !raw_ && !has_markers_ && !has_tags_ && point_.pending == nullptr &&
         time_.from == 0 && time_.to == kLatest &&
         std::ranges::all_of(selection_, [](const FamilySelection& family) {
           return family.qualifiers.empty() &&
                  family.schema->ttl == absl::InfiniteDuration();
         });
}

bool VisibleCells::CopyRows(const CopyLimits& limits, std::string& out,
                            int64_t& rows) {
  rows = CopyNewestCells(merge_, point_.sequence, limits, out);
  return EnterRow();
}

bool VisibleCells::Next() {
  if (unread_) [[unlikely]] {
    unread_ = false;
    return true;
  }
  if (row_finished_) return false;
  if (on_cell_) merge_.Next();
  on_cell_ = false;

  for (int steps = 0; merge_.valid();) {
    const Cell current = merge_.cell();
    const CellKey key = current.key();
    if (!Equal(key.column_bytes(), {column_.data(), column_bytes_})) {
      past_row_ = !Equal(key.row(), row());
      if (past_row_) return false;
      if (!in_family_ || key.family() != families_[family_].name) {
        EnterFamily(key.family());
      }
      EnterColumn(key);
      if (row_finished_) return false;
    }

    if (column_wanted_ || reading_markers_) {
      on_cell_ = Admit(current, merge_.sequence());
      if (on_cell_) return true;
      if (row_finished_) return false;
      merge_.Next();
    } else if (++steps <= kStepsBeforeSeek) {
      merge_.Next();
    } else {
      SeekToWanted();
    }
    if (PauseIfDue()) return false;
  }
  return false;
}

inline bool VisibleCells::PauseIfDue() {
  if (--steps_to_pause_ > 0) [[likely]] {
    return false;
  }
  steps_to_pause_ = kStepsBetweenPauses;
  paused_ = may_pause_;
  return paused_;
}

void VisibleCells::SkipColumn() {
  if (!column_wanted_) return;
  column_wanted_ = false;
  const size_t selected = selection_[family_].qualifiers.size();
  if (selected > 0 && ++qualifier_ == selected) {
    reading_markers_ = false;
    row_finished_ = family_ + 1 == families_.size();
  }
}

void VisibleCells::SkipTo(absl::string_view family,
                          absl::string_view qualifier) {
  has_skip_target_ = true;
  skip_family_ = std::string(family);
  skip_qualifier_ = std::string(qualifier);
  SkipColumn();
}

bool VisibleCells::EnterRow() {
  if (!merge_.valid()) return false;
  const CellKey key = merge_.cell().key();
  row_bytes_ = key.row().size();
  on_cell_ = unread_ = past_row_ = row_finished_ = has_skip_target_ = false;
  family_ = 0;
  EnterFamily(key.family());
  EnterColumn(key);
  return true;
}

void VisibleCells::EnterFamily(absl::string_view family) {
  int order = 1;
  for (; family_ < families_.size(); ++family_) {
    const absl::string_view name = families_[family_].name;
    if (has_skip_target_ && name < skip_family_) continue;
    order = CompareBytes(name, family);
    if (order >= 0) break;
  }
  row_finished_ = family_ == families_.size();
  in_family_ = !row_finished_ && order == 0;
  qualifier_ = 0;
  family_floor_ = 0;
  deletes_.StartFamily();
}

void VisibleCells::EnterColumn(CellKey key) {
  RememberColumn(key);
  deletes_.StartColumn();
  column_floor_ = family_floor_;
  last_version_ = -1;
  versions_ = 0;
  column_wanted_ = reading_markers_ = false;
  if (has_skip_target_ && in_family_ && key.family() < skip_family_) {
    EnterFamily(key.family());
  }
  if (!in_family_) return;

  const absl::string_view qualifier = key.qualifier();
  reading_markers_ = qualifier.empty() && has_markers_ && !raw_;
  absl::string_view from = qualifier;
  if (has_skip_target_ && key.family() == skip_family_) {
    from = std::max<absl::string_view>(from, skip_qualifier_);
  }
  const auto& selected = selection_[family_].qualifiers;
  if (selected.empty()) {
    column_wanted_ = from.data() == qualifier.data();
    return;
  }
  while (qualifier_ < selected.size() && selected[qualifier_] < from) {
    ++qualifier_;
  }
  if (qualifier_ < selected.size()) {
    column_wanted_ = selected[qualifier_] == qualifier;
  } else {
    row_finished_ = family_ + 1 == families_.size();
  }
}

bool VisibleCells::Admit(Cell cell, Sequence sequence) {
  const CellKey key = cell.key();
  const Timestamp timestamp = key.timestamp();
  if (timestamp < std::max(column_floor_, time_.from)) {
    // Markers from here on hide only what is out of sight already.
    if (timestamp < std::max(family_floor_, time_.from))
      reading_markers_ = false;
    SkipColumn();
    if (!reading_markers_) return false;
  }
  if (sequence > point_.sequence) return false;
  if (raw_) return timestamp < time_.to;
  if (key.type() != CellType::kPut) {
    AddMarker(key, sequence);
    return false;
  }
  if (!column_wanted_ || timestamp == last_version_ ||
      (has_markers_ && deletes_.Hides(timestamp, sequence)) ||
      Expiry(cell) <= point_.now_ms) {
    return false;
  }

  const FamilySchema& schema = *selection_[family_].schema;
  if (timestamp <= families_[family_].expired_up_to &&
      versions_ >= schema.min_versions) {
    SkipColumn();
    return false;
  }
  last_version_ = timestamp;
  if (++versions_ == schema.max_versions) SkipColumn();
  return timestamp < time_.to;
}

void VisibleCells::AddMarker(CellKey key, Sequence sequence) {
  deletes_.AddMarker(key, sequence);
  if (key.type() == CellType::kDeleteVersion || point_.pending != nullptr ||
      !selection_[family_].store->active->IsFinal(sequence)) {
    return;
  }
  column_floor_ = std::max(column_floor_, key.timestamp());
  if (key.type() == CellType::kDeleteFamily) {
    family_floor_ = std::max(family_floor_, key.timestamp());
  }
}

// Never leaps into the middle of a family: its markers come first.
void VisibleCells::SeekToWanted() {
  const auto& selected = selection_[family_].qualifiers;
  const absl::string_view family = families_[family_].name;
  const CellKey current = merge_.cell().key();
  CellKey target;
  if (!in_family_) {
    target = search_.FirstOnColumn(row(), family, "");
  } else if (qualifier_ < selected.size()) {
    target = search_.FirstOnColumn(row(), family, selected[qualifier_]);
  } else if (!selected.empty() || (has_skip_target_ && family < skip_family_)) {
    target = search_.FirstOnColumn(row(), KeyAfter(family), "");
  } else if (has_skip_target_ && family == skip_family_ &&
             current.qualifier() < skip_qualifier_) {
    target = search_.FirstOnColumn(row(), family, skip_qualifier_);
  } else {
    target = search_.AfterColumn(current);
  }
  merge_.SeekForward(target);
}

void VisibleCells::RememberColumn(CellKey key) {
  const absl::string_view bytes = key.column_bytes();
  if (column_.size() < bytes.size()) column_.resize(bytes.size());
  std::memcpy(column_.data(), bytes.data(), bytes.size());
  column_bytes_ = bytes.size();
}

}  // namespace stoa
