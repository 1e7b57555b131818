#include "apps/sink/row_batch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

// Together these keep a batch under about 80 MB.
constexpr int64_t kMaxEntries = 1'000'000;
constexpr size_t kMaxRows = 100'000;
constexpr size_t kMaxBytes = 16 << 20;
// Each of these becomes a mutation.
constexpr int64_t kMaxSingleEntries = 10'000;
// What a column or a value takes beyond its bytes, also in a mutation.
constexpr size_t kStringOverheadBytes = 128;

constexpr size_t kRowsPerCall = 4096;
constexpr size_t kMaxRememberedRows = 10'000;
constexpr int64_t kNoMark = -1;

// Counters wrap around.
int64_t WrappingSum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + b);
}

}  // namespace

RowBatch::RowBatch(Store store, bool preaggregate)
    : store_(std::move(store)),
      mark_family_(store_.MarkFamily()),
      preaggregate_(preaggregate) {}

RowBatch::SourceId RowBatch::AddSource(const std::string& mark_name) {
  const auto source = static_cast<SourceId>(
      std::ranges::find(mark_names_, mark_name) - mark_names_.begin());
  if (source == std::ssize(mark_names_)) mark_names_.push_back(mark_name);
  return source;
}

void RowBatch::Increment(Origin origin, absl::string_view row,
                         absl::string_view column, int64_t amount) {
  Add(origin, row, column, /*is_set=*/false, amount);
}

void RowBatch::Set(Origin origin, absl::string_view row,
                   absl::string_view column, absl::string_view value) {
  Add(origin, row, column, /*is_set=*/true, std::ssize(values_));
  values_.emplace_back(value);
  bytes_ += value.size() + kStringOverheadBytes;
}

void RowBatch::Add(Origin origin, absl::string_view row,
                   absl::string_view column, bool is_set, int64_t operand) {
  const auto [index, is_new] =
      column_indexes_.try_emplace(column, columns_.size());
  if (is_new) {
    columns_.emplace_back(column);
    bytes_ += 2 * (column.size() + kStringOverheadBytes);
  }
  std::vector<Entry>& entries = rows_[row];
  if (entries.empty()) bytes_ += row.size();
  entries.push_back(
      {origin.position, operand, origin.source, index->second, is_set});
  ++entries_;
}

bool RowBatch::full() const {
  return entries_ >= (preaggregate_ ? kMaxEntries : kMaxSingleEntries) ||
         rows_.size() >= kMaxRows || bytes_ >= kMaxBytes;
}

void RowBatch::Clear() {
  rows_.clear();
  columns_.clear();
  column_indexes_.clear();
  values_.clear();
  entries_ = 0;
  bytes_ = 0;
}

absl::StatusOr<int64_t> RowBatch::Write(CallOptions call) {
  absl::StatusOr<int64_t> mutations = WriteRows(call);
  left_before_ = std::exchange(left_now_, {});
  Clear();
  return mutations;
}

absl::StatusOr<int64_t> RowBatch::WriteRows(CallOptions call) {
  int64_t mutations = 0;
  RowList waiting;
  for (auto next = rows_.begin(); next != rows_.end() || !waiting.empty();) {
    while (next != rows_.end() && waiting.size() < kRowsPerCall) {
      waiting.push_back(&*next++);
    }
    STOA_ASSIGN_OR_RETURN(waiting, TryToWrite(waiting, call, mutations));
  }
  return mutations;
}

absl::StatusOr<RowBatch::RowList> RowBatch::TryToWrite(const RowList& rows,
                                                       CallOptions call,
                                                       int64_t& mutations) {
  STOA_ASSIGN_OR_RETURN(std::vector<Marks> marks, FindMarks(rows, call));
  std::vector<RowMutation> writes;
  std::vector<size_t> owners;  // Of each write.
  for (size_t i = 0; i < rows.size(); ++i) {
    Plan(*rows[i], marks[i], writes);
    owners.resize(writes.size(), i);
  }

  const auto results = store_.rows.MutateBatch(std::move(writes), call);
  std::vector<bool> refused(rows.size());
  for (size_t i = 0; i < results.size(); ++i) {
    STOA_RETURN_IF_ERROR(results[i].status());
    if (results[i]->applied) {
      ++mutations;
    } else {
      refused[owners[i]] = true;
    }
  }
  RowList changed;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (refused[i]) {
      changed.push_back(rows[i]);
    } else if (rows_.size() <= kMaxRememberedRows) {
      left_now_[rows[i]->first] = std::move(marks[i]);
    }
  }
  return changed;
}

absl::StatusOr<std::vector<RowBatch::Marks>> RowBatch::FindMarks(
    const RowList& rows, CallOptions call) {
  std::vector<Marks> marks(rows.size());
  std::vector<std::string> keys;  // Of the rows to read,
  std::vector<size_t> places;     // and their places in `rows`.
  std::vector<bool> wanted(mark_names_.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    // Extracted, so that a row which is tried again is read.
    if (auto left = left_before_.extract(rows[i]->first)) {
      marks[i] = std::move(left.mapped());
    }
    bool known = true;
    for (const Entry& entry : rows[i]->second) {
      if (!marks[i].try_emplace(entry.source, kNoMark).second) continue;
      wanted[entry.source] = true;
      known = false;
    }
    if (known) continue;
    keys.push_back(rows[i]->first);
    places.push_back(i);
  }

  CellSpec cells;
  for (size_t source = 0; source < wanted.size(); ++source) {
    if (wanted[source])
      cells.columns.push_back({mark_family_, mark_names_[source]});
  }
  const auto stored = store_.rows.GetBatch(std::move(keys), cells, call);
  for (size_t i = 0; i < stored.size(); ++i) {
    STOA_RETURN_IF_ERROR(stored[i].status());
    if (!stored[i]->has_value()) continue;
    for (auto& [source, mark] : marks[places[i]]) {
      mark =
          (*stored[i])->Int64(mark_family_, mark_names_[source]).value_or(mark);
    }
  }
  return marks;
}

// Each of a row's writes expects the marks that the one before it leaves, so
// none can land after one that did not.
void RowBatch::Plan(const Rows::value_type& row, Marks& marks,
                    std::vector<RowMutation>& writes) const {
  std::vector<Entry> lacking;
  lacking.reserve(row.second.size());
  for (const Entry& entry : row.second) {
    if (entry.position > marks[entry.source]) lacking.push_back(entry);
  }
  for (absl::Span<const Entry> rest = lacking; !rest.empty();) {
    size_t size = preaggregate_ ? rest.size() : 1;
    while (size < rest.size() && rest[size].origin() == rest[0].origin())
      ++size;
    writes.push_back(Merge(row.first, rest.first(size), marks));
    rest.remove_prefix(size);
  }
}

RowMutation RowBatch::Merge(const std::string& row,
                            absl::Span<const Entry> entries,
                            Marks& marks) const {
  // A column's edits come to a last Set, and the sum of what follows it.
  struct Merged {
    const std::string* value = nullptr;
    bool incremented = false;
    int64_t sum = 0;
  };
  absl::flat_hash_map<uint32_t, Merged> merged;
  Marks moved;
  for (const Entry& entry : entries) {
    moved[entry.source] = entry.position;
    Merged& column = merged[uint32_t{entry.column}];
    if (entry.is_set) {
      column = {.value = &values_[entry.operand]};
    } else {
      column.incremented = true;
      column.sum = WrappingSum(column.sum, entry.operand);
    }
  }

  RowMutation write(row);
  for (const auto& [source, position] : moved) {
    const int64_t before = std::exchange(marks[source], position);
    write.IfEquals(mark_family_, mark_names_[source],
                   before == kNoMark ? "" : EncodeInt64(before));
    write.Set(mark_family_, mark_names_[source], EncodeInt64(position));
  }
  for (const auto& [index, column] : merged) {
    const std::pair<std::string, std::string> name =
        absl::StrSplit(columns_[index], absl::MaxSplits(':', 1));
    if (column.value != nullptr)
      write.Set(name.first, name.second, *column.value);
    if (column.incremented)
      write.Increment(name.first, name.second, column.sum);
  }
  return write;
}

}  // namespace stoa::apps::sink
