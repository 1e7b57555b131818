#include "db/engine/read/merge_cursor.h"

#include <utility>

namespace stoa {

void MergeCursor::Seek(CellKey key) {
  order_.clear();
  for (const std::unique_ptr<Cursor>& source : sources_) {
    if (!status_.ok()) return;
    source->Seek(key);
    order_.push_back(source.get());
    Reorder();
  }
}

void MergeCursor::StartAt(absl::string_view row) {
  for (const std::unique_ptr<Cursor>& source : sources_) {
    if (!status_.ok()) return;
    if (!source->valid()) source->Seek(SearchKey().FirstOnRow(row));
    order_.push_back(source.get());
    Reorder();
  }
}

void MergeCursor::SeekForward(CellKey key) {
  while (valid() && CompareKeys(cell().key(), key) < 0) {
    order_.back()->Seek(key);
    Reorder();
  }
}

std::optional<std::string> MergeCursor::LastRowBefore(CellKey key) {
  order_.clear();
  std::optional<absl::string_view> last;
  for (const std::unique_ptr<Cursor>& source : sources_) {
    source->SeekBefore(key);
    status_.Update(source->status());
    if (source->valid() && (!last || source->cell().row() > *last)) {
      last = source->cell().row();
    }
  }
  if (!last || !status_.ok()) return std::nullopt;
  return std::string(*last);
}

void MergeCursor::Reorder() {
  const Cursor& moved = *order_.back();
  if (!moved.valid()) {
    order_.pop_back();
    if (!moved.status().ok()) {
      status_ = moved.status();
      order_.clear();
    }
    return;
  }
  for (size_t i = order_.size() - 1; i > 0 && Before(*order_[i - 1], moved);
       --i) {
    std::swap(order_[i - 1], order_[i]);
  }
}

}  // namespace stoa
