#include "db/engine/write/edit_resolver.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/engine/read/row_reader.h"
#include "db/engine/tags.h"
#include "db/engine/write/validate.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Pending cells count on from here, above any that a region has.
constexpr Sequence kPendingSequence = Sequence{1} << 63;

// The versions of one column that a version delete finds.
struct VisibleVersions {
  std::string qualifier;
  Timestamp oldest = 0;
  std::optional<Timestamp> doomed;
};

}  // namespace

absl::StatusOr<WriteAnswer> EditResolver::Resolve(const WriteRequest& request,
                                                  std::string& cells) {
  cells_ = &cells;
  for (const RowMutation& mutation : request.rows) {
    for (const Condition& condition : mutation.conditions()) {
      STOA_ASSIGN_OR_RETURN(const bool holds, Check(mutation.row(), condition));
      if (!holds) return WriteAnswer{.applied = false};
    }
  }
  for (const RowMutation& mutation : request.rows) {
    for (const Edit& edit : mutation.edits()) {
      STOA_RETURN_IF_ERROR(ResolveEdit(mutation.row(), edit));
      // Appends and row deletes come to more than was sent.
      if (cells.size() > 2 * limits::kRequestBytes) {
        answer_.status = absl::InvalidArgumentError(absl::StrFormat(
            "the write comes to more than the limit of %d bytes of cells",
            2 * limits::kRequestBytes));
      }
      if (!answer_.status.ok()) {
        cells.clear();
        return WriteAnswer{answer_.status, /*applied=*/false};
      }
    }
  }
  if (accumulations_ > 1) SortValues();
  return std::move(answer_);
}

absl::StatusOr<bool> EditResolver::Check(absl::string_view row,
                                         const Condition& condition) {
  if (!condition.filter.empty()) {
    read_.clear();
    STOA_RETURN_IF_ERROR(ReadRow(view_, CurrentPoint(), row,
                                 {.filter = condition.filter},
                                 /*exists_only=*/true, mob_, context_, read_));
    return !read_.empty();
  }
  STOA_ASSIGN_OR_RETURN(const std::optional<Cell> cell,
                        ReadNewest(row, condition.family, condition.qualifier));
  if (condition.value.empty()) {
    const bool missing = !cell || cell->value().empty();
    return missing != (condition.op == CompareOp::kNotEqual);
  }
  return cell &&
         Holds(condition.op, CompareBytes(condition.value, cell->value()));
}

absl::Status EditResolver::ResolveEdit(absl::string_view row,
                                       const Edit& edit) {
  const Timestamp timestamp =
      edit.timestamp == kLatest ? stamp_ : edit.timestamp;
  switch (edit.kind) {
    case Edit::Kind::kPut:
      AddPut({row, edit.family, edit.qualifier, timestamp, CellType::kPut,
              edit.value},
             edit.ttl_ms);
      break;
    case Edit::Kind::kIncrement:
    case Edit::Kind::kAppend:
      return Accumulate(row, edit);
    case Edit::Kind::kDeleteVersion:
    case Edit::Kind::kDeleteFamilyVersion:
      return DeleteVersions(row, edit);
    case Edit::Kind::kDeleteColumn:
      AddMarker({row, edit.family, edit.qualifier, timestamp},
                CellType::kDeleteColumn);
      break;
    case Edit::Kind::kDeleteFamily:
      AddMarker({row, edit.family, "", timestamp}, CellType::kDeleteFamily);
      break;
    case Edit::Kind::kDeleteRow:
      for (const FamilySchema& family : view_.schema->table.families) {
        AddMarker({row, family.name, "", timestamp}, CellType::kDeleteFamily);
      }
      break;
  }
  return absl::OkStatus();
}

absl::Status EditResolver::Accumulate(absl::string_view row, const Edit& edit) {
  STOA_ASSIGN_OR_RETURN(const std::optional<Cell> old,
                        ReadNewest(row, edit.family, edit.qualifier));
  std::string value;
  if (!old) {
    value = edit.value;
  } else if (edit.kind == Edit::Kind::kAppend) {
    value = absl::StrCat(old->value(), edit.value);
    answer_.status = ValidateValueSize(view_.schema->table, row, value.size());
  } else if (old->value().size() == sizeof(uint64_t)) {
    AppendBigEndian<uint64_t>(LoadBigEndian<uint64_t>(old->value().data()) +
                                  LoadBigEndian<uint64_t>(edit.value.data()),
                              value);
  } else {
    // HBase's clients match these words.
    answer_.status = absl::FailedPreconditionError(absl::StrFormat(
        "cannot increment row '%s', column '%s:%s': Field is not a long, it's "
        "%d bytes wide",
        Printable(row), edit.family, Printable(edit.qualifier),
        old->value().size()));
  }

  // A lower timestamp would leave the old value in front.
  const Timestamp timestamp = old ? std::max(stamp_, old->timestamp()) : stamp_;
  const Cell cell = AddPut(
      {row, edit.family, edit.qualifier, timestamp, CellType::kPut, value},
      edit.ttl_ms);
  AppendCell(cell, cell.value(), answer_.values);
  ++accumulations_;
  return absl::OkStatus();
}

// Beside the marker for the version goes one for everything below the visible
// versions. Otherwise a version that the family's limit has pushed out would
// come back, unless a compaction happened to have dropped it.
absl::Status EditResolver::DeleteVersions(absl::string_view row,
                                          const Edit& edit) {
  const bool one_column = edit.kind == Edit::Kind::kDeleteVersion;
  Column column{edit.family};
  if (one_column) column.qualifier = edit.qualifier;
  const Timestamp target =
      edit.timestamp == kLatest && !one_column ? stamp_ : edit.timestamp;
  // A whole family can take any time to walk.
  if (!one_column && !context_.may_block) return WouldBlock();

  VisibleCells visible(CurrentPoint(), /*raw=*/false);
  STOA_RETURN_IF_ERROR(visible.Open(view_, {&column, 1},
                                    {.start = row, .one_row = true}, context_));
  VisibleVersions versions;
  const auto finish_column = [&] {
    if (!versions.doomed) return;
    AddMarker({row, edit.family, versions.qualifier, *versions.doomed},
              CellType::kDeleteVersion);
    if (versions.oldest == 0) return;
    AddMarker({row, edit.family, versions.qualifier, versions.oldest - 1},
              CellType::kDeleteColumn);
  };
  const bool found = visible.SeekRow(row) && visible.row() == row;
  while (found && visible.Next()) {
    const Cell cell = visible.cell();
    if (cell.qualifier() != versions.qualifier) {
      finish_column();
      versions = {std::string(cell.qualifier())};
    }
    versions.oldest = cell.timestamp();
    if (!versions.doomed && (target == kLatest || target == cell.timestamp())) {
      versions.doomed = cell.timestamp();
    }
  }
  finish_column();
  return visible.status();
}

Cell EditResolver::AddPut(CellParts parts, int64_t ttl_ms) {
  std::string tags;
  if (ttl_ms > 0) AppendTag(TagType::kTtl, EncodeInt64(ttl_ms), tags);
  parts.tags = tags;
  return AppendCell(parts, *cells_);
}

void EditResolver::AddMarker(CellParts parts, CellType type) {
  parts.type = type;
  AppendCell(parts, *cells_);
}

absl::StatusOr<std::optional<Cell>> EditResolver::ReadNewest(
    absl::string_view row, const std::string& family,
    const std::string& qualifier) {
  read_.clear();
  STOA_RETURN_IF_ERROR(ReadRow(view_, CurrentPoint(), row,
                               {.columns = {{family, qualifier}}},
                               /*exists_only=*/false, mob_, context_, read_));
  if (read_.empty()) return std::nullopt;
  return *CellBlock(read_).begin();
}

ReadPoint EditResolver::CurrentPoint() {
  for (const Cell cell :
       CellBlock(absl::string_view(*cells_).substr(pending_bytes_))) {
    if (pending_ == nullptr) pending_ = std::make_unique<MemStore>(nullptr);
    pending_bytes_ = cell.bytes().end() - cells_->data();
    pending_->Add(cell, kPendingSequence + pending_bytes_);
  }
  return {std::numeric_limits<Sequence>::max(), now_ms_, pending_.get()};
}

// Leaves the last value of each column, in the order of a row's cells.
void EditResolver::SortValues() {
  const CellBlock block(answer_.values);
  std::vector<Cell> values(block.begin(), block.end());
  std::stable_sort(values.begin(), values.end(), [](Cell a, Cell b) {
    return std::tuple(a.row(), a.family(), a.qualifier()) <
           std::tuple(b.row(), b.family(), b.qualifier());
  });
  std::string sorted;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i + 1 == values.size() ||
        values[i].key().column_bytes() != values[i + 1].key().column_bytes()) {
      AppendCell(values[i], values[i].value(), sorted);
    }
  }
  answer_.values = std::move(sorted);
}

}  // namespace stoa
