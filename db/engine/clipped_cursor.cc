#include "db/engine/clipped_cursor.h"

#include <utility>

#include "db/model/cell_order.h"

namespace stoa {
namespace {

class ClippedCursor final : public Cursor {
 public:
  ClippedCursor(std::unique_ptr<Cursor> whole, const KeyRange& rows)
      : whole_(std::move(whole)), rows_(rows) {}

  void Seek(CellKey key) override {
    valid_ = false;
    if (IsAbove(key.row())) return;
    whole_->Seek(IsBelow(key.row()) ? edge_.FirstOnRow(rows_.start) : key);
    ShowIf(whole_->valid() && !IsAbove(whole_->cell().row()));
  }

  void SeekBefore(CellKey key) override {
    valid_ = false;
    if (IsBelow(key.row())) return;
    whole_->SeekBefore(IsAbove(key.row()) ? edge_.FirstOnRow(rows_.stop) : key);
    ShowIf(whole_->valid() && !IsBelow(whole_->cell().row()));
  }

  void Next() override {
    whole_->Next();
    ShowIf(whole_->valid() && !IsAbove(whole_->cell().row()));
  }

 private:
  bool IsBelow(absl::string_view row) const {
    return CompareBytes(row, rows_.start) < 0;
  }
  bool IsAbove(absl::string_view row) const {
    return !rows_.stop.empty() && CompareBytes(row, rows_.stop) >= 0;
  }

  void ShowIf(bool inside) {
    valid_ = inside;
    if (inside) {
      cell_ = whole_->cell();
      sequence_ = whole_->sequence();
    } else {
      status_ = whole_->status();
    }
  }

  const std::unique_ptr<Cursor> whole_;
  const KeyRange& rows_;
  SearchKey edge_;
};

}  // namespace

std::unique_ptr<Cursor> ClipCursor(std::unique_ptr<Cursor> whole,
                                   const KeyRange& rows) {
  return std::make_unique<ClippedCursor>(std::move(whole), rows);
}

}  // namespace stoa
