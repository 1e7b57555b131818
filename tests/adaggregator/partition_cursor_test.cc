#include "adaggregator/kafka/partition_cursor.h"

#include <gtest/gtest.h>

#include "tests/support/status.h"

namespace stoa::ads {
namespace {

using test::Must;

Delivery RecordAt(int64_t offset, int64_t timestamp_ms = 1) {
  return {.kind = Delivery::Kind::kRecord,
          .offset = offset,
          .timestamp_ms = timestamp_ms,
          .value = "event"};
}

Checkpoint Stored(std::optional<Checkpoint> checkpoint) {
  ++checkpoint.value().revision;
  return *checkpoint;
}

// Has read offsets 10 and 14 of a partition that starts at 10.
PartitionCursor AfterTwoRecords() {
  PartitionCursor cursor = Must(PartitionCursor::Resume({}, {10, 16}));
  EXPECT_EQ(cursor.start(), 10);
  EXPECT_TRUE(Must(cursor.OnRecord(RecordAt(10))));
  EXPECT_TRUE(Must(cursor.OnRecord(RecordAt(14))));
  return cursor;
}

TEST(PartitionCursorTest, ChecksTheLastRecordWithoutCountingItAgain) {
  auto cursor = Must(PartitionCursor::Resume(
      Stored(AfterTwoRecords().AfterCounting()), {10, 15}));
  EXPECT_EQ(cursor.start(), 14);
  EXPECT_FALSE(cursor.caught_up());
  EXPECT_FALSE(Must(cursor.OnRecord(RecordAt(14))));
  EXPECT_TRUE(cursor.caught_up());
  EXPECT_FALSE(cursor.AfterCounting());
}

TEST(PartitionCursorTest, RecognizesAPartitionAfterACrashInItsFirstBatch) {
  const Checkpoint saved = Stored(AfterTwoRecords().BeforeCounting());
  EXPECT_TRUE(
      Must(PartitionCursor::Resume(saved, {10, 16})->OnRecord(RecordAt(10))));
  STOA_EXPECT_ERROR(
      PartitionCursor::Resume(saved, {0, 99})->OnRecord(RecordAt(10, 2)),
      kFailedPrecondition, "offset 10 no longer holds");
}

TEST(PartitionCursorTest, StopsAtAPartitionThatWasReplaced) {
  const Checkpoint saved = Stored(AfterTwoRecords().AfterCounting());
  STOA_EXPECT_ERROR(PartitionCursor::Resume(saved, {0, 3}), kFailedPrecondition,
                    "up to offset 15, but now ends at 3");
  auto cursor = Must(PartitionCursor::Resume(saved, {0, 99}));
  STOA_EXPECT_ERROR(cursor.OnRecord(RecordAt(15)), kFailedPrecondition,
                    "--as-new");
  STOA_EXPECT_ERROR(cursor.OnEnd(99), kFailedPrecondition, "--as-new");
  const Checkpoint again = StartOver(saved, {0, 99});
  EXPECT_NE(again.MarkName(), saved.MarkName());
  EXPECT_EQ(PartitionCursor::Resume(again, {0, 99})->start(), 0);
}

TEST(PartitionCursorTest, OnlyUnreadOffsetsAreALoss) {
  PartitionCursor cursor = AfterTwoRecords();
  EXPECT_FALSE(cursor.caught_up());
  STOA_ASSERT_OK(cursor.OnEnd(16));  // Past a transaction marker.
  EXPECT_TRUE(cursor.caught_up());
  const Checkpoint saved = Stored(cursor.AfterCounting());
  EXPECT_EQ(Must(PartitionCursor::Resume(saved, {16, 16})).start(), 16);
  STOA_EXPECT_ERROR(PartitionCursor::Resume(saved, {20, 30}), kDataLoss,
                    "offsets 16 to 19");
  EXPECT_EQ(SkipLostOffsets(saved, {20, 30}).lost, 4);
}

}  // namespace
}  // namespace stoa::ads
