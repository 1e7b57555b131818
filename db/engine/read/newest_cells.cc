#include "db/engine/read/newest_cells.h"

#include <algorithm>
#include <cstring>

#include "db/model/cell_order.h"

namespace stoa {
namespace {

constexpr int kMostPassedOver = 16;

// Appends cells without the checks and calls of std::string::append. Growing
// the string clears the new bytes, so it grows by what stays in the first
// cache.
class CellSink {
 public:
  explicit CellSink(std::string& out) : out_(out), size_(out.size()) {}
  ~CellSink() { out_.resize(size_); }
  CellSink(const CellSink&) = delete;
  CellSink& operator=(const CellSink&) = delete;

  size_t size() const { return size_; }
  void CutTo(size_t size) { size_ = size; }

  // Returns the key of the copy, which lasts until the next call.
  CellKey Add(Cell cell) {
    const size_t bytes = cell.bytes().size();
    if (out_.size() - size_ < 4 + bytes) [[unlikely]] {
      out_.resize(size_ + std::max(4 + bytes, kGrowthBytes));
    }
    char* const to = StoreBigEndian<uint32_t>(bytes, out_.data() + size_);
    std::memcpy(to, cell.bytes().data(), bytes);
    size_ += 4 + bytes;
    return CellKey({to + Cell::kHeaderBytes, cell.key().bytes().size()});
  }

 private:
  static constexpr size_t kGrowthBytes = 4 << 10;

  std::string& out_;
  size_t size_;
};

}  // namespace

int64_t CopyNewestCells(MergeCursor& cells, Sequence read_point,
                        const CopyLimits& limits, std::string& out) {
  CellSink sink(out);
  int64_t rows = 0;
  size_t row_start = sink.size();
  CellKey last;  // The last cell copied, if there are rows.
  absl::string_view last_row;
  for (int passed_over = 0; cells.valid(); cells.Next()) {
    const Cell cell = cells.cell();
    const absl::string_view row = cell.row();
    const bool new_row = rows == 0 || CompareBytes(row, last_row) != 0;
    if (new_row &&
        (rows == limits.rows || sink.size() >= limits.bytes ||
         (!limits.stop.empty() && CompareBytes(row, limits.stop) >= 0))) {
      break;
    }
    const bool wanted =
        cells.sequence() <= read_point &&
        (new_row || cell.key().column_bytes() != last.column_bytes());
    if (wanted ? sink.size() >= limits.bytes : ++passed_over > kMostPassedOver)
        [[unlikely]] {
      // What lies behind in a new row is later than the read point.
      if (new_row) break;
      SearchKey start;
      cells.Seek(start.FirstOnRow(last_row));
      sink.CutTo(row_start);
      return rows - 1;
    }
    if (!wanted) continue;
    if (new_row) {
      row_start = sink.size();
      ++rows;
    }
    last = sink.Add(cell);
    last_row = {last.bytes().data() + 2, row.size()};
    passed_over = 0;
  }
  return rows;
}

}  // namespace stoa
