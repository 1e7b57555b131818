#include "db/rpc/model_codec.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

constexpr size_t kCachedFilters = 64;
constexpr size_t kCachedFilterBytes = 1 << 20;

static_assert(static_cast<int>(Edit::Kind::kDeleteRow) == v1::Edit::Kind_MAX);
static_assert(static_cast<int>(Durability::kFsyncWal) == v1::Durability_MAX);

// By their number on the wire, where the default has to be zero.
constexpr std::array kCompareOps = {
    CompareOp::kEqual,       CompareOp::kNotEqual,       CompareOp::kLess,
    CompareOp::kLessOrEqual, CompareOp::kGreaterOrEqual, CompareOp::kGreater};
static_assert(kCompareOps.size() == v1::Condition::Op_ARRAYSIZE);

template <typename Message>
absl::Status EncodeFilter(const Filter& filter, Message& to) {
  if (filter.empty()) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(filter.status());
  to.set_filter(filter.ToString());
  return absl::OkStatus();
}

void Encode(const Edit& edit, v1::Edit& to) {
  to.set_kind(static_cast<v1::Edit::Kind>(edit.kind));
  to.set_family(edit.family);
  to.set_qualifier(edit.qualifier);
  to.set_value(edit.value);
  if (edit.timestamp != kLatest) to.set_timestamp(edit.timestamp);
  to.set_ttl_ms(edit.ttl_ms);
}

absl::Status AddEdit(v1::Edit& from, RowMutation& to) {
  if (!v1::Edit::Kind_IsValid(from.kind())) {
    return UnknownEnum("kind of edit", from.kind());
  }
  if (from.has_number()) {
    if (!from.value().empty()) {
      return absl::InvalidArgumentError(
          "an edit takes a value or a number, not both");
    }
    from.set_value(EncodeInt64(from.number()));
  }
  to.Add(Edit{.kind = static_cast<Edit::Kind>(from.kind()),
              .family = std::move(*from.mutable_family()),
              .qualifier = std::move(*from.mutable_qualifier()),
              .value = std::move(*from.mutable_value()),
              .timestamp = from.has_timestamp() ? from.timestamp() : kLatest,
              .ttl_ms = from.ttl_ms()});
  return absl::OkStatus();
}

absl::Status Encode(const Condition& condition, v1::Condition& to) {
  to.set_value(condition.value);
  to.set_op(static_cast<v1::Condition::Op>(
      std::find(kCompareOps.begin(), kCompareOps.end(), condition.op) -
      kCompareOps.begin()));
  to.set_family(condition.family);
  to.set_qualifier(condition.qualifier);
  return EncodeFilter(condition.filter, to);
}

absl::Status AddCondition(v1::Condition& from, FilterCache& filters,
                          RowMutation& to) {
  if (!v1::Condition::Op_IsValid(from.op())) {
    return UnknownEnum("comparison", from.op());
  }
  STOA_ASSIGN_OR_RETURN(Filter filter, filters.Parse(from.filter()));
  to.Add(Condition{.value = std::move(*from.mutable_value()),
                   .op = kCompareOps[from.op()],
                   .family = std::move(*from.mutable_family()),
                   .qualifier = std::move(*from.mutable_qualifier()),
                   .filter = std::move(filter)});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Filter> FilterCache::Parse(const std::string& text) {
  if (text.empty()) return Filter();
  if (const auto found = filters_.find(text); found != filters_.end()) {
    return found->second;
  }
  STOA_ASSIGN_OR_RETURN(Filter filter, Filter::Parse(text));
  if (text.size() > kCachedFilterBytes) return filter;
  if (filters_.size() == kCachedFilters ||
      text_bytes_ + text.size() > kCachedFilterBytes) {
    *this = {};
  }
  text_bytes_ += text.size();
  filters_.emplace(text, filter);
  return filter;
}

absl::Status UnknownEnum(absl::string_view what, int number) {
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown ", what, " ", number, "; the sender may be a newer version"));
}

bool IsDefault(const CellSpec& cells) {
  return cells.columns.empty() && cells.versions == 1 && cells.time.from == 0 &&
         cells.time.to == kLatest && cells.filter.empty();
}

bool IsEncodedAs(const CellSpec& cells, const v1::CellSpec& encoded) {
  const auto same = [](const Column& column, const v1::Column& other) {
    return column.family == other.family() &&
           (other.has_qualifier() ? column.qualifier == other.qualifier()
                                  : !column.qualifier);
  };
  return cells.filter.empty() && encoded.filter().empty() &&
         cells.versions == (encoded.has_versions() ? encoded.versions() : 1) &&
         cells.time.from == encoded.time_from() &&
         cells.time.to ==
             (encoded.has_time_to() ? encoded.time_to() : kLatest) &&
         std::equal(cells.columns.begin(), cells.columns.end(),
                    encoded.columns().begin(), encoded.columns().end(), same);
}

absl::Status Encode(const CellSpec& cells, v1::CellSpec& to) {
  for (const Column& column : cells.columns) {
    v1::Column& added = *to.add_columns();
    added.set_family(column.family);
    if (column.qualifier) added.set_qualifier(*column.qualifier);
  }
  if (cells.versions != 1) to.set_versions(cells.versions);
  to.set_time_from(cells.time.from);
  if (cells.time.to != kLatest) to.set_time_to(cells.time.to);
  return EncodeFilter(cells.filter, to);
}

absl::Status Decode(const v1::CellSpec& from, FilterCache& filters,
                    CellSpec& to) {
  to.columns.reserve(from.columns_size());
  for (const v1::Column& column : from.columns()) {
    Column& added = to.columns.emplace_back(Column{column.family()});
    if (column.has_qualifier()) added.qualifier.emplace(column.qualifier());
  }
  if (from.has_versions()) to.versions = from.versions();
  to.time.from = from.time_from();
  if (from.has_time_to()) to.time.to = from.time_to();
  STOA_ASSIGN_OR_RETURN(to.filter, filters.Parse(from.filter()));
  return absl::OkStatus();
}

absl::Status Encode(const RowMutation& mutation, v1::Mutation& to) {
  to.set_row(mutation.row());
  for (const Edit& edit : mutation.edits()) Encode(edit, *to.add_edits());
  for (const Condition& condition : mutation.conditions()) {
    STOA_RETURN_IF_ERROR(Encode(condition, *to.add_conditions()));
  }
  return absl::OkStatus();
}

absl::Status Decode(v1::Mutation& from, FilterCache& filters, RowMutation& to) {
  to = RowMutation(std::move(*from.mutable_row()));
  for (v1::Edit& edit : *from.mutable_edits()) {
    STOA_RETURN_IF_ERROR(AddEdit(edit, to));
  }
  for (v1::Condition& condition : *from.mutable_conditions()) {
    STOA_RETURN_IF_ERROR(AddCondition(condition, filters, to));
  }
  return absl::OkStatus();
}

absl::Status Decode(v1::Durability from, Durability& to) {
  if (!v1::Durability_IsValid(from)) return UnknownEnum("durability", from);
  to = static_cast<Durability>(from);
  return absl::OkStatus();
}

void Encode(const Row& row, v1::Row& to) {
  to.set_key(std::string(row.key()));
  for (const Cell cell : row) {
    v1::Cell& added = *to.add_cells();
    added.set_family(std::string(cell.family()));
    added.set_qualifier(std::string(cell.qualifier()));
    added.set_timestamp(cell.timestamp());
    added.set_value(std::string(cell.value()));
    if (const auto number = DecodeInt64(cell.value()))
      added.set_number(*number);
  }
}

}  // namespace stoa::rpc
