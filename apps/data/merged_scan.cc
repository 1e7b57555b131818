#include "apps/data/merged_scan.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "db/base/parallel.h"
#include "db/client/callback_scope.h"
#include "db/model/cell_order.h"

namespace stoa::apps::data::internal {
namespace {

absl::string_view Unsalted(const Row& row) { return row.key().substr(1); }

}  // namespace

MergedScan::MergedScan(const Table& table, KeySpan span,
                       const ScanOptions& options)
    : reverse_(options.reverse),
      rows_left_(options.limit > 0 ? options.limit
                                   : std::numeric_limits<int64_t>::max()) {
  if (!options.after.empty()) span.KeepPast(options.after, options.reverse);
  for (KeyRange& range : span.Ranges()) {
    streams_.push_back(table.Scan({.start = std::move(range.start),
                                   .stop = std::move(range.stop),
                                   .reverse = options.reverse,
                                   .limit = options.limit,
                                   .columns = options.columns,
                                   .versions = options.versions,
                                   .time = options.time,
                                   .filter = options.filter},
                                  options.call));
  }
}

const absl::StatusOr<Row>* MergedScan::Merge() {
  if (heads_.empty()) return Begin();
  if (--rows_left_ == 0) return nullptr;
  Head& first = heads_.front();
  if (++first.row == RowStream::end()) {
    first = heads_.back();
    heads_.pop_back();
    if (heads_.empty()) return nullptr;
  } else if (first.row->ok()) {
    first.key = Unsalted(**first.row);
  } else {
    return &*first.row;
  }
  SinkFirst();
  return &*heads_.front().row;
}

// A stream fetches its later pages ahead by itself, but waits for its first. So
// each begins on a thread of its own, and the waits overlap.
const absl::StatusOr<Row>* MergedScan::Begin() {
  for (RowStream& stream : streams_) {
    heads_.push_back({RowStream::Iterator(stream)});
  }
  // In a callback they stay on this thread, where they refuse to block.
  const size_t threads = CallbackScope::active() ? 1 : streams_.size();
  InParallel(streams_.size(), threads, [this](size_t i) {
    heads_[i].row = streams_[i].begin();
    return absl::OkStatus();
  }).IgnoreError();

  std::erase_if(heads_,
                [](const Head& head) { return head.row == RowStream::end(); });
  if (heads_.empty()) return nullptr;
  // That stream applies the limit itself.
  alone_ = heads_.size() == 1;
  for (Head& head : heads_) {
    if (!head.row->ok()) return &*head.row;
    head.key = Unsalted(**head.row);
  }
  std::ranges::sort(heads_, [this](const Head& a, const Head& b) {
    return ComesBefore(a, b);
  });
  return &*heads_.front().row;
}

bool MergedScan::ComesBefore(const Head& a, const Head& b) const {
  const int order = CompareBytes(a.key, b.key);
  return reverse_ ? order > 0 : order < 0;
}

// Half the work of std::pop_heap and std::push_heap.
void MergedScan::SinkFirst() {
  const size_t size = heads_.size();
  for (size_t parent = 0, child = 1; child < size; child = 2 * parent + 1) {
    if (child + 1 < size && ComesBefore(heads_[child + 1], heads_[child])) {
      ++child;
    }
    if (!ComesBefore(heads_[child], heads_[parent])) return;
    std::swap(heads_[parent], heads_[child]);
    parent = child;
  }
}

}  // namespace stoa::apps::data::internal
