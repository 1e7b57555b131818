// Filters that choose rows and columns by how many came before.

#include "db/model/filter/node.h"

namespace stoa {
namespace filter {
namespace {

class FirstRows final : public Evaluator {
 public:
  FirstRows(int64_t limit, Context) : room_(limit) {}

  bool Done() const override { return room_ <= 0; }
  bool EndsScan() const override { return false; }
  bool DropsRow() override { return room_-- <= 0; }

 private:
  int64_t room_;
};

class CellCounter : public Evaluator {
 public:
  bool StartRow(absl::string_view) final {
    count_ = 0;
    return true;
  }

 protected:
  int64_t count_ = 0;  // In this row.
};

class FirstCells final : public CellCounter {
 public:
  FirstCells(int limit, Context context) : limit_(limit), context_(context) {}

  Ruling Judge(Cell) override {
    return count_++ < limit_ ? kInclude : Refuse(context_.RestOfRow());
  }

 private:
  const int limit_;
  const Context context_;
};

class FirstColumns final : public CellCounter {
 public:
  FirstColumns(int limit, Context) : limit_(limit) {}

  bool Done() const override { return count_ > limit_; }
  bool EndsScan() const override { return false; }
  Ruling Judge(Cell) override {
    return {++count_ <= limit_, Step::kNextColumn};
  }

 private:
  const int limit_;
};

struct ColumnWindow {
  int64_t limit;
  int64_t offset = 0;
  std::string first_qualifier;
};

class ColumnsInWindow final : public CellCounter {
 public:
  ColumnsInWindow(const ColumnWindow& window, Context context)
      : window_(window), context_(context) {}

  Ruling Judge(Cell cell) override {
    if (count_ >= window_.offset + window_.limit) {
      return Refuse(context_.RestOfRow());
    }
    if (count_ == 0 && cell.qualifier() < window_.first_qualifier) {
      return Refuse(Step::kSeek);
    }
    return {count_++ >= window_.offset, Step::kNextColumn};
  }
  std::optional<absl::string_view> SeekTarget() const override {
    return window_.first_qualifier;
  }

 private:
  const ColumnWindow& window_;
  const Context context_;
};

constexpr Traits kCountsCells = {.watches_cells = true};

}  // namespace
}  // namespace filter

Filter Filter::Page(int64_t rows) {
  return filter::Leaf("PageFilter", {.judges_whole_rows = true})
      .Count(rows)
      .Build<filter::FirstRows>(rows);
}

Filter Filter::FirstKeyOnly() {
  return filter::Leaf("FirstKeyOnlyFilter", filter::kCountsCells)
      .Build<filter::FirstCells>(1);
}

Filter Filter::ColumnCountGet(int limit) {
  return filter::Leaf("ColumnCountGetFilter",
                      {.watches_cells = true, .done_for_one_row = true})
      .Count(limit)
      .Build<filter::FirstColumns>(limit);
}

Filter Filter::ColumnPagination(int limit, int offset) {
  return filter::Leaf("ColumnPaginationFilter", filter::kCountsCells)
      .Count(limit)
      .Count(offset)
      .Build<filter::ColumnsInWindow>(filter::ColumnWindow{limit, offset});
}

Filter Filter::ColumnPagination(int limit, absl::string_view first_qualifier) {
  return filter::Leaf("ColumnPaginationFilter", filter::kCountsCells)
      .Count(limit)
      .Key(first_qualifier)
      .Build<filter::ColumnsInWindow>(
          filter::ColumnWindow{limit, 0, std::string(first_qualifier)});
}

}  // namespace stoa
