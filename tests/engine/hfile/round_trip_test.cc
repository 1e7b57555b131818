#include <gtest/gtest.h>

#include <string>

#include "db/engine/hfile/compression.h"
#include "db/engine/hfile/trailer.h"
#include "stoa/limits.h"
#include "tests/engine/hfile/expect_cells.h"
#include "tests/engine/hfile/hfile_fixture.h"

namespace stoa::test {
namespace {

class HFileRoundTripTest : public HFileFixture {
 protected:
  uint64_t IndexLevels(const std::string& path) {
    const std::string bytes = Must(ReadFile(*fs_, path));
    return Must(hfile::Trailer::Decode(
                    bytes.substr(bytes.size() - hfile::Trailer::kBytes)))
        .index_levels;
  }

  void ExpectRandomSeeks(const HFileReader& reader, const SampleCells& cells,
                         CellGenerator& generator) {
    const auto cursor = reader.NewCursor(context_);
    for (int i = 0; i < 200 && !HasFailure(); ++i) {
      const SampleCell near =
          i % 2 == 0 ? generator.Any() : cells[generator.Below(cells.size())];
      ExpectSeeks(*cursor, cells, near.key());
      ExpectSeeks(*cursor, cells, search_.AfterColumn(near.key()));
      ExpectSeeks(*cursor, cells, search_.AfterRow(near.key().row()));
    }
  }
};

TEST_F(HFileRoundTripTest, EveryFormatAgreesWithASortedVector) {
  uint64_t seed = 0;
  for (const HFileOptions& options : EveryFormat()) {
    SCOPED_TRACE(testing::Message() << "seed " << ++seed);
    CellGenerator generator(seed);
    const SampleCells cells = generator.Sorted(300, options);
    const std::string path = Write(cells, options);
    EXPECT_GE(IndexLevels(path), 3);
    const auto reader = Must(Open(path));
    context_.fill_cache = seed % 3 != 0;
    ExpectCells(*reader, cells, context_);
    ExpectRandomSeeks(*reader, cells, generator);
    if (options.family.bloom != BloomType::kNone) {
      EXPECT_LT(CountFalsePositives(*reader, cells, 200), 100);
    }
    if (HasFailure()) return;
  }
}

TEST_F(HFileRoundTripTest, BlocksOfAnySizeAgreeWithASortedVector) {
  for (const int block_bytes : {1, 100, 2000, 20'000, 1 << 20}) {
    SCOPED_TRACE(block_bytes);
    const HFileOptions options = {.family = {.block_bytes = block_bytes}};
    CellGenerator generator(block_bytes);
    const SampleCells cells = generator.Sorted(3000, options);
    const auto reader = Build(cells, options);
    ExpectCells(*reader, cells);
    ExpectRandomSeeks(*reader, cells, generator);
  }
}

TEST_F(HFileRoundTripTest, EveryCountOfBlocksMakesASoundIndex) {
  HFileOptions options = TinyOptions();
  options.family.block_bytes = 1;
  for (int count = 1; count <= 70; ++count) {
    const SampleCells cells = EvenRows(count, 1);
    ExpectCells(*Build(cells, options), cells);
  }
}

TEST_F(HFileRoundTripTest, SeekFindsTheFirstOfEqualKeysThatStraddleBlocks) {
  SampleCells cells = {SampleCell({.row = "a"})};
  for (Sequence sequence = 1000; sequence > 0; --sequence) {
    cells.emplace_back(CellParts{.row = "b"}, sequence);
  }
  const auto reader = Build(cells, TinyOptions());
  const auto cursor = reader->NewCursor(context_);
  cursor->Seek(cells[1].key());
  for (int i = 0; i < 500; ++i) cursor->Next();
  ASSERT_EQ(cursor->sequence(), 500);
  cursor->Seek(cells[1].key());
  EXPECT_EQ(cursor->sequence(), 1000);
  ExpectCells(*reader, cells);
}

TEST_F(HFileRoundTripTest, AnEmptyFileHasNoCells) {
  for (const HFileOptions& options : EveryFormat()) {
    const auto reader = Build({}, options);
    EXPECT_EQ(reader->summary().cells, 0);
    ExpectSeeks(*reader->NewCursor(context_), {}, search_.FirstOnRow("a"));
  }
}

TEST_F(HFileRoundTripTest, TheLongestKeysNeedFewLevelsAndBoundedSpace) {
  const std::string row(limits::kRowKeyBytes, 'r');
  const std::string stem(limits::kQualifierBytes - 8, 'q');
  SampleCells cells;
  for (int i = 0; i < 70; ++i) {
    cells.emplace_back(
        CellParts{.row = row, .qualifier = stem + NumberedRow(i)});
  }
  const std::string path =
      Write(cells, TinyOptions(Encoding::kFastDiff, {}, BloomType::kRowColumn));
  EXPECT_EQ(IndexLevels(path), 4);
  EXPECT_LT(Must(fs_->Open(path))->size(),
            3 * cells.size() * cells[0].bytes.size());
  ExpectCells(*Must(Open(path)), cells);
}

TEST_F(HFileRoundTripTest, TheLargestValueComesBack) {
  SampleCells cells = EvenRows(3);
  cells[1] = SampleCell(
      {.row = NumberedRow(2), .value = std::string(limits::kValueBytes, 'v')});
  const auto reader =
      Build(cells, TinyOptions(Encoding::kDiff, Compression::kLz4));
  EXPECT_TRUE(ScanAll(*reader->NewCursor(context_)) == cells);
  EXPECT_LT(cache_.used_bytes(), 1 << 20);
}

TEST_F(HFileRoundTripTest, BlocksOfSeveralChunksCompressAtAnyRatio) {
  std::mt19937 random(1);
  std::string noise(300'000, 0);
  for (char& byte : noise) byte = static_cast<char>(random());
  const SampleCells cells = {
      SampleCell({.row = "a", .value = noise}),
      SampleCell({.row = "b", .value = std::string(3 << 20, 0)})};
  for (const Compression compression :
       {Compression::kGz, Compression::kSnappy, Compression::kLz4,
        Compression::kZstd}) {
    const std::string path = Write(cells, TinyOptions({}, compression));
    EXPECT_LT(Must(fs_->Open(path))->size(), 500'000);
    ExpectCells(*Must(Open(path)), cells);
  }
}

TEST_F(HFileRoundTripTest, InfoAndMetaBlocksComeBack) {
  const std::string large(200'000, 'm');
  HFileWriter writer(Must(fs_->Create("file", FileUse::kBulk)),
                     TinyOptions({}, Compression::kZstd));
  STOA_ASSERT_OK(writer.Add(SampleCell({.row = "a"}).cell(), 7));
  writer.SetInfo("owner", "region 1");
  writer.SetInfo("MAX_SEQ_ID_KEY", EncodeInt64(99));
  writer.SetMeta("large", large);
  writer.SetMeta("empty", "");
  const int64_t size = Must(writer.Finish());
  EXPECT_EQ(size, Must(fs_->Open("file"))->size());

  const auto reader = Must(Open("file"));
  EXPECT_EQ(reader->Info("owner"), "region 1");
  EXPECT_EQ(reader->Info("MAX_SEQ_ID_KEY"), EncodeInt64(99));
  EXPECT_EQ(reader->Info("MAX_MEMSTORE_TS_KEY"), EncodeInt64(7));
  EXPECT_EQ(reader->Info("other"), std::nullopt);
  EXPECT_EQ(Must(reader->ReadMeta("large")), large);
  EXPECT_EQ(Must(reader->ReadMeta("empty")), "");
  EXPECT_EQ(Must(reader->ReadMeta("other")), std::nullopt);
}

TEST_F(HFileRoundTripTest, TheSummaryKnowsOfMarkersAndTags) {
  const auto summary = [&](const CellParts& parts) {
    return Build({SampleCell(parts)})->summary();
  };
  EXPECT_FALSE(summary({.row = "a"}).may_have_markers);
  EXPECT_FALSE(summary({.row = "a"}).may_have_tags);
  EXPECT_TRUE(
      summary({.row = "a", .type = CellType::kDeleteVersion}).may_have_markers);
  EXPECT_TRUE(summary({.row = "a", .tags = "tag"}).may_have_tags);
}

TEST_F(HFileRoundTripTest, TheSummaryHasTheExactTimestampsOfMarkersToo) {
  const auto reader =
      Build({SampleCell(
                 {.row = "a", .timestamp = 5, .type = CellType::kDeleteFamily}),
             SampleCell({.row = "b", .timestamp = 9})});
  EXPECT_EQ(reader->summary().min_timestamp, 5);
  EXPECT_EQ(reader->summary().max_timestamp, 9);
}

// Hadoop's native codec writes a bare Zstandard frame.
TEST(HFileCompressionTest, ReadsZstdWithoutHadoopsFraming) {
  std::string framed;
  hfile::AppendCompressed(Compression::kZstd, "some cells", framed);
  hfile::Buffer buffer;
  EXPECT_EQ(hfile::Decompress(Compression::kZstd, framed.substr(8), 10, buffer),
            "some cells");
}

}  // namespace
}  // namespace stoa::test
