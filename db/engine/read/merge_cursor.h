#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "db/engine/cursor.h"
#include "db/model/cell_order.h"

namespace stoa {

// Walks several cursors as one, in their order. It has Cursor's contracts, but
// no virtual calls of its own, since every cell of every read passes through
// it.
class MergeCursor {
 public:
  void Add(std::unique_ptr<Cursor> source) {
    sources_.push_back(std::move(source));
  }

  void Seek(CellKey key);
  // As the first move, like a Seek to the start of `row`. A source that is
  // valid must be there already.
  void StartAt(absl::string_view row);
  // Like Seek, for a key at or after the current cell. Moves only the sources
  // that are behind it.
  void SeekForward(CellKey key);
  // The last row with a cell before `key`. A Seek must follow.
  std::optional<std::string> LastRowBefore(CellKey key);

  void Next() {
    Cursor& first = *order_.back();
    first.Next();
    const size_t count = order_.size();
    if (!first.valid() || (count > 1 && !Before(first, *order_[count - 2]))) {
      Reorder();
    }
  }

  bool valid() const { return !order_.empty(); }
  const absl::Status& status() const { return status_; }
  Cell cell() const { return order_.back()->cell(); }
  Sequence sequence() const { return order_.back()->sequence(); }

 private:
  static bool Before(const Cursor& a, const Cursor& b) {
    const int order = CompareKeys(a.cell().key(), b.cell().key());
    return order != 0 ? order < 0 : a.sequence() > b.sequence();
  }

  // Gives the last of `order_`, which has moved, its place.
  void Reorder();

  absl::InlinedVector<std::unique_ptr<Cursor>, 8> sources_;
  // The valid sources, sorted so that the current one is last. There are few,
  // and one usually stays in front for a while, so this beats a heap.
  absl::InlinedVector<Cursor*, 8> order_;
  absl::Status status_;
};

}  // namespace stoa
