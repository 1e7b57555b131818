#include "adaggregator/store/counter_batch.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "adaggregator/store/tables.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// Together these keep a batch under about 60 MB.
constexpr int64_t kMaxEvents = 1'000'000;
constexpr size_t kMaxRows = 100'000;
constexpr int64_t kMaxKeyBytes = 16 << 20;

constexpr size_t kRowsPerCall = 4096;
constexpr int64_t kNoMark = -1;

struct Mark {
  CounterBatch::SourceId source;
  int64_t stored;
  int64_t moved;
};

}  // namespace

Applied& Applied::operator+=(const Applied& other) {
  events += other.events;
  impressions += other.impressions;
  clicks += other.clicks;
  repeats += other.repeats;
  return *this;
}

CounterBatch::SourceId CounterBatch::AddSource(const std::string& mark_name) {
  const SourceId source =
      std::ranges::find(mark_names_, mark_name) - mark_names_.begin();
  if (source == std::ssize(mark_names_)) mark_names_.push_back(mark_name);
  return source;
}

void CounterBatch::Add(SourceId source, int64_t position, const Event& event) {
  HourKey{event.campaign, event.hour}.EncodeTo(key_);
  std::vector<Entry>& entries = rows_[key_];
  if (entries.empty()) key_bytes_ += std::ssize(key_);
  entries.push_back({position, source, event.impression, event.click});
  ++events_;
}

bool CounterBatch::full() const {
  return events_ >= kMaxEvents || rows_.size() >= kMaxRows ||
         key_bytes_ >= kMaxKeyBytes;
}

void CounterBatch::Clear() {
  rows_.clear();
  events_ = key_bytes_ = 0;
}

absl::StatusOr<Applied> CounterBatch::ApplyTo(const Table& hours) {
  const Rows rows = std::exchange(rows_, {});
  Clear();
  Applied applied;
  RowList waiting;
  for (auto next = rows.begin(); next != rows.end() || !waiting.empty();) {
    while (next != rows.end() && waiting.size() < kRowsPerCall) {
      waiting.push_back(&*next++);
    }
    STOA_ASSIGN_OR_RETURN(waiting, TryToApply(hours, waiting, applied));
  }
  return applied;
}

absl::StatusOr<CounterBatch::RowList> CounterBatch::TryToApply(
    const Table& hours, const RowList& rows, Applied& applied) const {
  std::vector<std::string> keys;
  keys.reserve(rows.size());
  for (const Rows::value_type* row : rows) keys.push_back(row->first);
  const auto marks = hours.GetBatch(std::move(keys), MarksOf(rows));

  std::vector<RowMutation> writes;
  std::vector<std::pair<const Rows::value_type*, Applied>> plans;
  for (size_t i = 0; i < rows.size(); ++i) {
    STOA_RETURN_IF_ERROR(marks[i].status());
    Applied planned;
    RowMutation write = Plan(*rows[i], marks[i]->value_or(Row()), planned);
    if (planned.events == 0) {
      applied += planned;
    } else {
      writes.push_back(std::move(write));
      plans.emplace_back(rows[i], planned);
    }
  }

  const auto results = hours.MutateBatch(std::move(writes));
  RowList changed;
  for (size_t i = 0; i < results.size(); ++i) {
    STOA_RETURN_IF_ERROR(results[i].status());
    if (results[i]->applied) {
      applied += plans[i].second;
    } else {
      changed.push_back(plans[i].first);
    }
  }
  return changed;
}

CellSpec CounterBatch::MarksOf(const RowList& rows) const {
  CellSpec cells;
  std::vector<bool> listed(mark_names_.size());
  for (const Rows::value_type* row : rows) {
    for (const Entry& entry : row->second) {
      if (listed[entry.source]) continue;
      listed[entry.source] = true;
      cells.columns.push_back({kMarkFamily, mark_names_[entry.source]});
    }
  }
  return cells;
}

RowMutation CounterBatch::Plan(const Rows::value_type& row, const Row& marks,
                               Applied& planned) const {
  absl::InlinedVector<Mark, 8> sources;
  for (const Entry& entry : row.second) {
    auto* mark = std::ranges::find(sources, entry.source, &Mark::source);
    if (mark == sources.end()) {
      const int64_t stored =
          marks.Int64(kMarkFamily, mark_names_[entry.source]).value_or(kNoMark);
      mark = &sources.emplace_back(Mark{entry.source, stored, stored});
    }
    if (entry.position <= mark->moved) {
      ++planned.repeats;
      continue;
    }
    mark->moved = entry.position;
    planned += {1, entry.impression, entry.click};
  }

  RowMutation write(row.first);
  for (const Mark& mark : sources) {
    if (mark.moved == mark.stored) continue;
    const std::string& name = mark_names_[mark.source];
    write.IfEquals(kMarkFamily, name,
                   std::string(marks.Value(kMarkFamily, name).value_or("")));
    write.Set(kMarkFamily, name, EncodeInt64(mark.moved));
  }
  if (planned.impressions > 0) {
    write.Increment(kCountFamily, kImpressionColumn, planned.impressions);
  }
  if (planned.clicks > 0) {
    write.Increment(kCountFamily, kClickColumn, planned.clicks);
  }
  return write;
}

}  // namespace stoa::ads
