#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "db/engine/hfile/hfile_reader.h"
#include "tests/engine/hfile/sample_cells.h"
#include "tests/support/status.h"

namespace stoa::test {

// Checks Seek, Next and SeekBefore around `key` against the sorted `cells`.
inline void ExpectSeeks(Cursor& cursor, const SampleCells& cells, CellKey key) {
  const auto at = [&](ptrdiff_t i) -> std::optional<SampleCell> {
    if (i < 0 || i >= std::ssize(cells)) return std::nullopt;
    return cells[i];
  };
  const auto shown = [&]() -> std::optional<SampleCell> {
    STOA_EXPECT_OK(cursor.status());
    if (!cursor.valid()) return std::nullopt;
    return SampleCell(cursor.cell(), cursor.sequence());
  };
  const ptrdiff_t first =
      std::ranges::partition_point(cells,
                                   [&](const SampleCell& cell) {
                                     return CompareKeys(cell.key(), key) < 0;
                                   }) -
      cells.begin();
  cursor.Seek(key);
  ASSERT_EQ(shown(), at(first)) << "at " << Printable(key.bytes());
  if (cursor.valid()) {
    cursor.Next();
    ASSERT_EQ(shown(), at(first + 1)) << "after " << Printable(key.bytes());
  }
  cursor.SeekBefore(key);
  ASSERT_EQ(shown(), at(first - 1)) << "before " << Printable(key.bytes());
}

inline void ExpectSummary(const HFileSummary& summary,
                          const SampleCells& cells) {
  const auto stamp = [](const SampleCell& c) { return c.key().timestamp(); };
  const auto [oldest, newest] = std::ranges::minmax_element(cells, {}, stamp);
  EXPECT_EQ(summary.cells, cells.size());
  EXPECT_EQ(summary.first_row, cells.front().key().row());
  EXPECT_EQ(summary.last_row, cells.back().key().row());
  EXPECT_LE(summary.min_timestamp, stamp(*oldest));
  EXPECT_EQ(summary.max_timestamp, stamp(*newest));
}

// Checks that a file has just these cells, of which there must be some, and
// that its index and Bloom filter lead to each.
inline void ExpectCells(const HFileReader& reader, const SampleCells& cells,
                        ReadContext context = {}) {
  ExpectSummary(reader.summary(), cells);
  const std::unique_ptr<Cursor> cursor = reader.NewCursor(context);
  const SampleCells scanned = ScanAll(*cursor);
  STOA_ASSERT_OK(cursor->status());
  ASSERT_EQ(scanned, cells);
  SearchKey search;
  for (const SampleCell& cell : cells) {
    const CellKey key = cell.key();
    ASSERT_TRUE(Must(reader.MayHaveRow(key.row(), context))) << cell;
    ASSERT_TRUE(Must(reader.MayHaveRowPrefix(key.row().substr(0, 4), context)));
    ASSERT_TRUE(
        Must(reader.MayHaveColumn(key.row(), key.qualifier(), context)));
    ASSERT_NO_FATAL_FAILURE(ExpectSeeks(*cursor, cells, key));
    ASSERT_NO_FATAL_FAILURE(ExpectSeeks(*reader.NewCursor(context), cells,
                                        search.FirstOnRow(key.row())));
    ASSERT_NE(Must(reader.NewRowCursor(key.row(), context)), nullptr) << cell;
  }
}

// How many of `tries` absent columns, in absent rows all over the file, get
// past its Bloom filter. No sample has an 'x' in a key.
inline int CountFalsePositives(const HFileReader& reader,
                               const SampleCells& cells, int tries) {
  ReadContext context;
  int passed = 0;
  for (int i = 0; i < tries; ++i) {
    const std::string row = {cells[i % cells.size()].key().row().front(), 'x',
                             static_cast<char>(i), static_cast<char>(i >> 8)};
    if (Must(reader.MayHaveColumn(row, "q", context))) ++passed;
  }
  return passed;
}

}  // namespace stoa::test
