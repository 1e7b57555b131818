#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "tests/engine/hfile/expect_cells.h"
#include "tests/engine/hfile/hfile_fixture.h"

namespace stoa::test {
namespace {

using HFileReaderTest = HFileFixture;

TEST_F(HFileReaderTest, APointReadTouchesOneDataBlock) {
  SampleCells cells;
  for (int i = 0; i < 500; ++i) cells.push_back(SampleCell({NumberedRow(i)}));
  const auto reader = Build(cells, TinyOptions());
  for (const SampleCell& cell : cells) {
    ReadContext context;
    reader->NewCursor(context)->Seek(search_.FirstOnRow(cell.key().row()));
    EXPECT_EQ(context.metrics.blocks, 1) << cell;
  }
}

TEST_F(HFileReaderTest, FindsRowsInBlocksOfAnyNumberOfCells) {
  for (const int count : {1, 2, 255, 256, 65'535, 65'536}) {
    const SampleCells cells = EvenRows(count, 0);
    const auto reader = Build(cells, {.family = {.block_bytes = 4 << 20}});
    ReadContext context;
    const auto cursor = reader->NewCursor(context);
    for (int row = 2 * count; row >= 0; row -= 1 + row / 100) {
      ExpectSeeks(*cursor, cells, search_.FirstOnRow(NumberedRow(row)));
    }
    EXPECT_EQ(context.metrics.blocks, 1);
  }
}

TEST_F(HFileReaderTest, RowsThatKeepBeingFoundInTheCacheSkipTheFilter) {
  const auto reader = Build(EvenRows(5000), {.bloom_block_bytes = 1024});
  const auto open = [&](int row) {
    return Must(reader->NewRowCursor(NumberedRow(row), context_));
  };
  for (int i = 0; i < 20; ++i) open(0);
  reader->NewCursor(context_)->Seek(search_.FirstOnRow(NumberedRow(9000)));
  const int64_t reads_to_warm = reads();

  const auto cursor = open(9000);
  ASSERT_TRUE(cursor != nullptr && cursor->valid());
  EXPECT_EQ(cursor->cell().row(), NumberedRow(9000));
  open(9001);
  EXPECT_EQ(reads(), reads_to_warm);
  // That miss has ended the streak, so the filter's chunk is read.
  EXPECT_NE(open(9000), nullptr);
  EXPECT_EQ(reads(), reads_to_warm + 1);
}

TEST_F(HFileReaderTest, TheFilterSparesTheDiskHoweverManyRowsWereFound) {
  const auto reader = Build(EvenRows(5000));
  for (int i = 0; i < 20; ++i) {
    ASSERT_NE(Must(reader->NewRowCursor(NumberedRow(0), context_)), nullptr);
  }
  const int64_t reads_to_warm = reads();
  EXPECT_EQ(Must(reader->NewRowCursor(NumberedRow(9001), context_)), nullptr);
  EXPECT_EQ(reads(), reads_to_warm);
  EXPECT_TRUE(context_.may_block);
}

TEST_F(HFileReaderTest, ShortSeeksForwardEnterEachBlockOnce) {
  const SampleCells cells = EvenRows(1000, 1);
  const auto reader = Build(cells, TinyOptions());
  ReadContext scan;
  ScanAll(*reader->NewCursor(scan));
  const auto cursor = reader->NewCursor(context_);
  for (const SampleCell& cell : cells) cursor->Seek(cell.key());
  EXPECT_EQ(context_.metrics.blocks, scan.metrics.blocks);
  EXPECT_EQ(scan.metrics.blocks_from_disk, scan.metrics.blocks);
  EXPECT_EQ(context_.metrics.blocks_from_disk, 0);
}

TEST_F(HFileReaderTest, AReadThatMayNotBlockNeverTouchesTheFile) {
  const SampleCells cells = EvenRows(100);
  const absl::string_view row = cells[50].key().row();
  for (const HFileOptions& options : {HFileOptions(), TinyOptions()}) {
    const auto reader = Build(cells, options);
    const int64_t reads_to_open = reads();
    for (const bool fill_cache : {true, false}) {
      context_ = {.may_block = false, .fill_cache = fill_cache};
      const auto cursor = reader->NewCursor(context_);
      cursor->Seek(cells[50].key());
      EXPECT_FALSE(cursor->valid());
      EXPECT_TRUE(IsWouldBlock(cursor->status()));
      EXPECT_TRUE(IsWouldBlock(reader->MayHaveRow(row, context_).status()));
    }
    EXPECT_EQ(reads(), reads_to_open);

    ExpectCells(*reader, cells);
    const int64_t reads_to_warm = reads();
    ExpectCells(*reader, cells, {.may_block = false});
    EXPECT_EQ(reads(), reads_to_warm);
  }
}

TEST_F(HFileReaderTest, AScanPastTheCacheReadsAhead) {
  const SampleCells cells = EvenRows(3000, 1000);
  const auto reader = Build(cells, {.family = {.block_bytes = 4096}});
  const int64_t reads_to_open = reads();
  context_.fill_cache = false;
  EXPECT_EQ(ScanAll(*reader->NewCursor(context_)), cells);
  EXPECT_EQ(context_.metrics.blocks_from_disk, 1000);
  EXPECT_LT(reads() - reads_to_open, 20);
  EXPECT_EQ(cache_.used_bytes(), 0);
}

TEST_F(HFileReaderTest, AnIoErrorEndsTheCursorButNotTheReader) {
  const SampleCells cells = EvenRows(100);
  const std::string path = Write(cells, TinyOptions());
  const auto reader = Must(Open(path));
  disk_.Inject({.operation = DiskOperation::kRead, .after = 9, .once = true});
  const auto cursor = reader->NewCursor(context_);
  EXPECT_LT(ScanAll(*cursor).size(), cells.size());
  cursor->Seek(cells[0].key());
  EXPECT_FALSE(cursor->valid());
  STOA_EXPECT_ERROR(cursor->status(), kUnavailable, path);
  ExpectCells(*reader, cells);
}

TEST_F(HFileReaderTest, BlocksFillTheirAllocationsAndLeaveWithTheReader) {
  const std::string path = Write(EvenRows(20'000), {});
  const int64_t size = Must(fs_->Open(path))->size();
  const auto other = Build(EvenRows(10));
  ScanAll(*other->NewCursor(context_));
  const int64_t others_bytes = cache_.used_bytes();
  auto reader = Must(Open(path));
  ScanAll(*reader->NewCursor(context_));
  EXPECT_GT(cache_.used_bytes(), size);
  EXPECT_LT(cache_.used_bytes(), size * 9 / 8);
  reader.reset();
  EXPECT_EQ(cache_.used_bytes(), others_bytes);
}

TEST_F(HFileReaderTest, ThreadsShareAReaderAndACacheTooSmallForIt) {
  const HFileOptions options = TinyOptions(Encoding::kDiff, Compression::kZstd);
  const SampleCells cells = CellGenerator(1).Sorted(1000, options);
  const std::string path = Write(cells, options);
  for (const int64_t capacity : {0, 20'000}) {
    BlockCache cache(capacity);
    const auto open = [&] {
      return Must(HFileReader::Open(Must(fs_->Open(path)), cache));
    };
    const auto shared = open();
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        ExpectCells(*shared, cells);
        ExpectCells(*open(), cells);
        EXPECT_LE(cache.used_bytes(), capacity);
      });
    }
  }
}

class HFileBloomTest : public HFileFixture {
 protected:
  static constexpr int kRows = 5000;

  void BuildWith(BloomType bloom) {
    reader_ = Build(EvenRows(kRows, 1),
                    {.family = {.bloom = bloom, .bloom_prefix_bytes = 8},
                     .bloom_block_bytes = 1024});
  }

  // The share of the even or odd rows for which `ask` says yes.
  template <typename Ask>
  double Share(int parity, Ask ask) {
    int yes = 0;
    for (int i = 0; i < kRows; ++i) {
      if (Must<bool>(ask(NumberedRow(2 * i + parity)))) ++yes;
    }
    return static_cast<double>(yes) / kRows;
  }
  double Rows(int parity, const std::string& suffix = "") {
    return Share(parity, [&](const std::string& row) {
      return reader_->MayHaveRow(row + suffix, context_);
    });
  }
  double Columns(int parity, absl::string_view qualifier) {
    return Share(parity, [&](const std::string& row) {
      return reader_->MayHaveColumn(row, qualifier, context_);
    });
  }
  double Prefixes(int parity, size_t size) {
    return Share(parity, [&](const std::string& row) {
      return reader_->MayHaveRowPrefix(row.substr(0, size), context_);
    });
  }

  std::unique_ptr<HFileReader> reader_;
};

constexpr int kPresent = 0;
constexpr int kAbsent = 1;
constexpr double kRare = 0.015;

TEST_F(HFileBloomTest, ByRow) {
  BuildWith(BloomType::kRow);
  EXPECT_EQ(Rows(kPresent), 1);
  EXPECT_LT(Rows(kAbsent), kRare);
  EXPECT_EQ(Columns(kPresent, "other"), 1);
  EXPECT_LT(Columns(kAbsent, ""), kRare);
  EXPECT_EQ(Prefixes(kAbsent, 8), 1);
  EXPECT_EQ(context_.metrics.blocks, 0);
}

TEST_F(HFileBloomTest, ByRowAndColumn) {
  BuildWith(BloomType::kRowColumn);
  EXPECT_EQ(Columns(kPresent, ""), 1);
  EXPECT_LT(Columns(kPresent, "other"), kRare);
  EXPECT_LT(Columns(kAbsent, ""), kRare);
  EXPECT_EQ(Rows(kAbsent), 1);
  EXPECT_EQ(Prefixes(kAbsent, 8), 1);
}

TEST_F(HFileBloomTest, ByRowPrefix) {
  BuildWith(BloomType::kRowPrefix);
  EXPECT_EQ(Rows(kPresent, "more"), 1);
  EXPECT_LT(Rows(kAbsent, "more"), kRare);
  EXPECT_LT(Columns(kAbsent, ""), kRare);
  EXPECT_EQ(Prefixes(kPresent, 8), 1);
  EXPECT_LT(Prefixes(kAbsent, 8), kRare);
  EXPECT_EQ(Prefixes(kAbsent, 7), 1);
}

TEST_F(HFileBloomTest, None) {
  BuildWith(BloomType::kNone);
  EXPECT_EQ(Columns(kAbsent, ""), 1);
}

}  // namespace
}  // namespace stoa::test
