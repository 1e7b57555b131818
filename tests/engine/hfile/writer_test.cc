#include <gtest/gtest.h>

#include "tests/engine/hfile/expect_cells.h"
#include "tests/engine/hfile/hfile_fixture.h"

namespace stoa::test {
namespace {

using HFileWriterTest = HFileFixture;

TEST_F(HFileWriterTest, RefusesCellsThatItCouldNotGiveBack) {
  HFileWriter writer(Must(fs_->Create("file", FileUse::kBulk)),
                     {.with_tags = false, .with_sequences = false});
  const auto add = [&](const CellParts& parts, Sequence sequence = 0) {
    return writer.Add(SampleCell(parts).cell(), sequence);
  };
  STOA_ASSERT_OK(add({.row = "b"}));
  STOA_EXPECT_ERROR(add({.row = "a"}), kInvalidArgument, "out of order");
  STOA_EXPECT_ERROR(add({.row = "c", .family = "other"}), kInvalidArgument,
                    "another family");
  STOA_EXPECT_ERROR(add({.row = "c", .tags = "tag"}), kInvalidArgument, "tags");
  STOA_EXPECT_ERROR(add({.row = "c"}, 1), kInvalidArgument, "sequence number");
  STOA_EXPECT_ERROR(add({.row = "c", .type = CellType::kMaximum}),
                    kInvalidArgument, "unknown type");
  STOA_ASSERT_OK(writer.Finish());
  ExpectCells(*Must(Open("file")), {SampleCell({.row = "b"})});
}

TEST_F(HFileWriterTest, RefusesRisingSequenceNumbersOfOneKey) {
  const CellParts parts = {.row = "a"};
  STOA_EXPECT_ERROR(
      WriteHFile(*fs_, "file", {SampleCell(parts, 1), SampleCell(parts, 2)},
                 {}),
      kInvalidArgument, "out of order");
}

TEST_F(HFileWriterTest, RefusesABlockPastTheLimit) {
  HFileWriter writer(Must(fs_->Create("file", FileUse::kBulk)), {});
  writer.SetMeta("large", std::string((128 << 20) + 1, 'm'));
  STOA_EXPECT_ERROR(writer.Finish(), kInvalidArgument, "limit is 134217728");
}

TEST_F(HFileWriterTest, AppendsInLargePiecesAndSyncs) {
  const SampleCells cells = EvenRows(2000, 1000);
  const std::string path = Write(cells, {.family = {.block_bytes = 4096}});
  EXPECT_LE(disk_.count(DiskOperation::kAppend), 5);
  STOA_ASSERT_OK(fs_->SyncFolder(""));
  disk_.CutPower();
  const auto reader =
      Must(HFileReader::Open(Must(disk_.Mount()->Open(path)), cache_));
  EXPECT_EQ(ScanAll(*reader->NewCursor(context_)), cells);
}

TEST_F(HFileWriterTest, NeverFinishesAfterAFailedAppend) {
  disk_.Inject({.operation = DiskOperation::kAppend, .once = true});
  HFileWriter writer(Must(fs_->Create("file", FileUse::kBulk)), {});
  absl::Status last;
  for (const SampleCell& cell : EvenRows(2000, 1000)) {
    last = writer.Add(cell.cell(), 0);
  }
  STOA_EXPECT_ERROR(last, kUnavailable, "file");
  STOA_EXPECT_ERROR(writer.Finish(), kUnavailable, "file");
}

TEST_F(HFileWriterTest, ReportsAFailedSync) {
  disk_.Inject({.operation = DiskOperation::kSync});
  STOA_EXPECT_ERROR(WriteHFile(*fs_, "file", EvenRows(1), {}), kUnavailable,
                    "file");
}

TEST_F(HFileWriterTest, DeltaEncodingsShrinkSimilarKeys) {
  const SampleCells cells = EvenRows(5000, 1);
  const auto size = [&](Encoding encoding) {
    return Must(fs_->Open(Write(cells, {.family = {.encoding = encoding}})))
        ->size();
  };
  EXPECT_LT(size(Encoding::kPrefix), size(Encoding::kNone) * 3 / 4);
  EXPECT_LT(size(Encoding::kDiff), size(Encoding::kNone) / 3);
  EXPECT_LT(size(Encoding::kFastDiff), size(Encoding::kDiff));
}

}  // namespace
}  // namespace stoa::test
