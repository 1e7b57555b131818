#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "db/engine/hfile/trailer.h"
#include "tests/engine/hfile/expect_cells.h"
#include "tests/engine/hfile/hfile_fixture.h"

namespace stoa::test {
namespace {

using hfile::Trailer;

class HFileDamageTest : public HFileFixture {
 protected:
  void Prepare(HFileOptions options) {
    options.family.block_bytes = 150;
    options.bloom_block_bytes = 45;
    cells_ = EvenRows(18, 30);
    sound_ = Must(ReadFile(*fs_, Write(cells_, options)));
  }

  size_t TrailerOffset() const { return sound_.size() - Trailer::kBytes; }

  // Reads every block of a file, and expects whatever it yields to be right.
  absl::Status ReadAll(absl::string_view bytes, bool fill_cache = true) {
    STOA_EXPECT_OK(fs_->Remove("damaged"));
    STOA_EXPECT_OK(Must(fs_->Create("damaged", FileUse::kBulk))->Append(bytes));
    STOA_ASSIGN_OR_RETURN(const auto reader, Open("damaged"));
    ExpectSummary(reader->summary(), cells_);
    context_.fill_cache = fill_cache;
    const auto cursor = reader->NewCursor(context_);
    const SampleCells scanned = ScanAll(*cursor);
    EXPECT_TRUE(std::ranges::mismatch(scanned, cells_).in1 == scanned.end());
    STOA_RETURN_IF_ERROR(cursor->status());
    EXPECT_EQ(scanned.size(), cells_.size());
    for (const SampleCell& cell : cells_) {
      STOA_ASSIGN_OR_RETURN(const bool may_have,
                            reader->MayHaveRow(cell.key().row(), context_));
      EXPECT_TRUE(may_have);
    }
    return absl::OkStatus();
  }

  absl::Status ReadFlipped(size_t offset, int bits) {
    std::string bytes = sound_;
    bytes[offset] = static_cast<char>(bytes[offset] ^ bits);
    return ReadAll(bytes, /*fill_cache=*/offset % 2 == 0);
  }

  SampleCells cells_;
  std::string sound_;
};

TEST_F(HFileDamageTest, EveryDamagedByteOfABlockIsBlamedOnThatBlock) {
  for (const HFileOptions& options :
       {TinyOptions(), TinyOptions(Encoding::kFastDiff, Compression::kGz)}) {
    Prepare(options);
    STOA_ASSERT_OK(ReadAll(sound_));
    size_t block = 0;
    for (size_t offset = 0; offset < TrailerOffset(); ++offset) {
      if (offset == block + 33 + LoadBigEndian<uint32_t>(&sound_[block + 8])) {
        block = offset;
      }
      for (const int bits : {1 << offset % 8, 0xFF}) {
        STOA_EXPECT_ERROR(
            ReadFlipped(offset, bits), kDataLoss,
            absl::StrFormat("damaged: the block at offset %d ", block));
      }
      ASSERT_FALSE(HasFailure()) << "offset " << offset;
    }
  }
}

TEST_F(HFileDamageTest, EveryDamagedBitOfTheTrailerIsReportedOrHarmless) {
  Prepare(TinyOptions());
  for (size_t i = 0; i < Trailer::kBytes; ++i) {
    const bool padding = i > 128 && i < Trailer::kBytes - 4;
    for (int bit = padding ? 7 : 0; bit < 8; ++bit) {
      const absl::Status status = ReadFlipped(TrailerOffset() + i, 1 << bit);
      if (status.ok()) continue;
      STOA_EXPECT_ERROR(status, kDataLoss, "damaged: the ");
      EXPECT_THAT(std::string(status.message()),
                  testing::HasSubstr(" at offset "));
    }
    ASSERT_FALSE(HasFailure()) << "byte " << i;
  }
}

// HBase's trailers have no checksum.
TEST_F(HFileDamageTest, ATrailerMustAgreeWithTheBlocks) {
  Prepare(TinyOptions({}, Compression::kSnappy));
  const Trailer sound = Must(Trailer::Decode(sound_.substr(TrailerOffset())));
  const auto expect_refused = [&](const Trailer& trailer) {
    STOA_EXPECT_ERROR(
        ReadAll(sound_.substr(0, TrailerOffset()) + trailer.Encode()),
        kDataLoss, "damaged: the ");
  };
  for (const auto field :
       {&Trailer::file_info_offset, &Trailer::root_index_offset,
        &Trailer::root_index_entries, &Trailer::meta_index_entries,
        &Trailer::index_levels}) {
    for (const int64_t change : {-2L, -1L, 1L, 1L << 40}) {
      Trailer trailer = sound;
      trailer.*field += change;
      expect_refused(trailer);
    }
  }
  for (const Compression compression :
       {Compression::kNone, Compression::kGz, Compression::kZstd}) {
    Trailer trailer = sound;
    trailer.compression = compression;
    expect_refused(trailer);
  }
  Trailer trailer = sound;
  trailer.cells = 0;
  expect_refused(trailer);
}

TEST_F(HFileDamageTest, AHeaderCannotSwitchChecksumsOff) {
  Prepare(TinyOptions());
  std::string bytes = sound_;
  bytes[24] = 0;
  bytes[bytes.find("vvv")] = 'w';
  STOA_EXPECT_ERROR(ReadAll(bytes), kDataLoss, "offset 0 fails its checksum");
}

TEST_F(HFileDamageTest, AFileThatIsCutShortIsRefused) {
  Prepare(TinyOptions());
  for (size_t size = 0; size < sound_.size(); size += 7) {
    STOA_EXPECT_ERROR(ReadAll(sound_.substr(0, size)), kDataLoss, "is missing");
  }
}

}  // namespace
}  // namespace stoa::test
