#include "db/engine/middle_row.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "db/engine/read/merge_cursor.h"
#include "db/model/cell_order.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Each probe reads about one block of each file.
constexpr int kMostProbes = 48;
constexpr double kCloseEnough = 0.04;

// A key above `low` and at most `high`, about halfway. Requires low < high.
std::string KeyBetween(const std::string& low, const std::string& high) {
  const size_t shared = std::ranges::mismatch(low, high).in1 - low.begin();
  const auto number = [shared](const std::string& key) {
    std::string bytes = key.substr(shared, sizeof(uint64_t));
    bytes.resize(sizeof(uint64_t));
    return LoadBigEndian<uint64_t>(bytes.data());
  };
  std::string key = low.substr(0, shared);
  AppendBigEndian<uint64_t>(number(high) - (number(high) - number(low)) / 2,
                            key);
  key.resize(std::min(key.size(), std::max(low.size(), high.size())));
  return low < key && key < high ? key : high;
}

// How much of the files' bytes lies before `row`, from 0 to 1.
absl::StatusOr<double> ShareBefore(const StoreFiles& files,
                                   absl::string_view row) {
  double before = 0;
  double all = 0;
  for (const auto& file : files) {
    int64_t bytes = file->entry.bytes;
    for (const MobUse& use : file->entry.mob) bytes += use.used_bytes;
    double share = row < file->entry.rows.start ? 0 : file->share;
    if (file->entry.rows.Contains(row)) {
      STOA_ASSIGN_OR_RETURN(share, file->reader->ShareBefore(row));
      share -= file->share_before;
    }
    before += share * static_cast<double>(bytes);
    all += file->share * static_cast<double>(bytes);
  }
  return all > 0 ? before / all : 0;
}

}  // namespace

// Bisects the keys. Both bounds move to rows that exist, which skips the wide
// gaps that real keys leave.
absl::StatusOr<std::string> FindMiddleRow(const RegionView& view) {
  StoreFiles files;
  ReadContext reading;
  MergeCursor cells;
  std::string last_row;
  for (const Store& store : view.stores) {
    for (const auto& file : store.files) {
      files.push_back(file);
      cells.Add(file->NewCursor(reading));
      last_row = std::max(last_row, file->reader->summary().last_row);
    }
  }
  SearchKey search;
  // These give "" if there is no such row, or after an error.
  const auto row_from = [&](absl::string_view key) {
    cells.Seek(search.FirstOnRow(key));
    return std::string(cells.valid() ? cells.cell().row() : "");
  };
  const auto row_before = [&](CellKey key) {
    return cells.LastRowBefore(key).value_or("");
  };

  // The rows still to be considered are above `low`, and at most `high`.
  std::string low = row_from("");
  std::string high = row_before(search.AfterRow(last_row));
  std::string best;
  double best_error = 1;
  for (int probe = 0; probe < kMostProbes && low < high; ++probe) {
    const std::string row = row_from(KeyBetween(low, high));
    STOA_RETURN_IF_ERROR(cells.status());
    STOA_ASSIGN_OR_RETURN(const double share, ShareBefore(files, row));
    if (const double error = std::abs(share - 0.5); error < best_error) {
      best = row;
      best_error = error;
    }
    if (best_error <= kCloseEnough) break;
    if (share < 0.5) {
      low = row;
    } else {
      high = row_before(search.FirstOnRow(row));
    }
  }
  STOA_RETURN_IF_ERROR(cells.status());
  return best;
}

}  // namespace stoa
