#include "apps/sink/partition_cursor.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace stoa::apps::sink {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

Delivery RecordAt(int64_t offset, int64_t timestamp_ms = 1) {
  return {.kind = Delivery::Kind::kRecord,
          .offset = offset,
          .timestamp_ms = timestamp_ms,
          .value = "event"};
}

PartitionCursor Resume(const Checkpoint& checkpoint, Range stored) {
  return {checkpoint, stored, "COMMAND"};
}

Checkpoint Saved(Checkpoint* due) {
  if (due == nullptr) throw std::logic_error("nothing is due");
  ++due->revision;
  return *due;
}

Checkpoint Saved(PartitionCursor cursor, int64_t end) {
  return Saved(cursor.AfterWriting({}, end, kNow));
}

Checkpoint Answered(Checkpoint checkpoint) {
  checkpoint.go_on = true;
  return checkpoint;
}

// Has read offsets 10 and 14 of a partition that starts at 10.
PartitionCursor AfterTwoRecords() {
  PartitionCursor cursor = Resume({}, {10, 16});
  EXPECT_EQ(cursor.start(), 10);
  EXPECT_TRUE(cursor.OnRecord(RecordAt(10)));
  EXPECT_TRUE(cursor.OnRecord(RecordAt(14)));
  return cursor;
}

TEST(PartitionCursorTest, ChecksTheLastRecordWithoutApplyingItAgain) {
  PartitionCursor cursor = Resume(Saved(AfterTwoRecords(), 15), {10, 15});
  EXPECT_EQ(cursor.start(), 14);
  EXPECT_FALSE(cursor.caught_up());
  EXPECT_FALSE(cursor.OnRecord(RecordAt(14)));
  EXPECT_TRUE(cursor.caught_up());
  EXPECT_EQ(cursor.AfterWriting({}, 15, kNow), nullptr);
  EXPECT_NE(cursor.AfterWriting({}, 15, kNow + absl::Minutes(1)), nullptr);
}

TEST(PartitionCursorTest, RecognizesAPartitionAfterACrashInItsFirstBatch) {
  PartitionCursor first = AfterTwoRecords();
  const Checkpoint saved = Saved(first.BeforeWriting());
  EXPECT_TRUE(Resume(saved, {10, 16}).OnRecord(RecordAt(10)));
  PartitionCursor other = Resume(saved, {0, 99});
  EXPECT_FALSE(other.OnRecord(RecordAt(10, 2)));
  EXPECT_THAT(other.checkpoint().stopped,
              HasSubstr("offset 10 no longer holds"));
}

TEST(PartitionCursorTest, StopsAtAShorterPartitionUntilItProvesToBeTheSame) {
  const Checkpoint stopped =
      Saved(Resume(Saved(AfterTwoRecords(), 15), {0, 3}), 3);
  EXPECT_THAT(stopped.stopped, HasSubstr("up to offset 15, but now ends at 3"));
  EXPECT_THAT(stopped.stopped, testing::EndsWith("run: COMMAND"));
  EXPECT_TRUE(Resume(stopped, {15, 99}).stopped());
  PartitionCursor same = Resume(stopped, {10, 99});
  EXPECT_FALSE(same.OnRecord(RecordAt(14)));
  EXPECT_TRUE(same.OnRecord(RecordAt(15)));
}

TEST(PartitionCursorTest, StartsAReplacedPartitionOverOnlyWhenTold) {
  const Checkpoint saved = Saved(AfterTwoRecords(), /*end=*/20);
  PartitionCursor cursor = Resume(saved, {0, 99});
  EXPECT_TRUE(cursor.SkipsAnchor(RecordAt(15)));
  EXPECT_FALSE(cursor.OnRecord(RecordAt(15)));
  EXPECT_FALSE(cursor.OnRecord(RecordAt(16)));
  const Checkpoint stopped = Saved(cursor, 99);
  EXPECT_TRUE(Resume(stopped, {15, 99}).stopped());
  const PartitionCursor again = Resume(Answered(stopped), {2, 99});
  EXPECT_EQ(again.start(), 2);
  EXPECT_NE(again.checkpoint().MarkName(), saved.MarkName());
  EXPECT_THAT(again.checkpoint().lost, ElementsAre(Range{15, 20}, Range{0, 2}));
}

TEST(PartitionCursorTest, NoticesThatOffsetsWhichWereGoneAreBack) {
  const Checkpoint empty = Saved(Resume({}, {500, 500}), 500);
  PartitionCursor cursor = Resume(empty, {0, 900});
  EXPECT_FALSE(cursor.OnRecord(RecordAt(cursor.start())));
  EXPECT_TRUE(cursor.stopped());
}

TEST(PartitionCursorTest, OnlyUnreadOffsetsAreALoss) {
  PartitionCursor cursor = AfterTwoRecords();
  EXPECT_FALSE(cursor.caught_up());
  cursor.OnEnd(16);  // Past a transaction marker.
  EXPECT_TRUE(cursor.caught_up());
  const Checkpoint saved = Saved(cursor, 16);
  EXPECT_FALSE(Resume(saved, {16, 16}).stopped());
  const Checkpoint stopped = Saved(Resume(saved, {20, 30}), 30);
  EXPECT_THAT(stopped.stopped, HasSubstr("offsets 16 to 19"));
  // Retention has gone on since the user was asked.
  EXPECT_THAT(Resume(Answered(stopped), {22, 30}).checkpoint().lost,
              ElementsAre(Range{16, 22}));
  // Going on after a loss is no consent to count everything anew.
  EXPECT_TRUE(Resume(Answered(stopped), {0, 5}).stopped());
}

TEST(PartitionCursorTest, AnUnreachedPartitionStartsAtItsFirstOffset) {
  Checkpoint unreached;
  unreached.revision = 1;
  unreached.unreached = true;
  const Checkpoint saved = Saved(Resume(unreached, {10, 16}), 16);
  EXPECT_EQ(saved.next, 10);
  EXPECT_EQ(saved.stopped, "");
  EXPECT_FALSE(saved.unreached);
}

TEST(PartitionCursorTest, NeverStepsOverAnUnreadableBatch) {
  PartitionCursor cursor = AfterTwoRecords();
  cursor.OnUnreadable("bad CRC");
  EXPECT_FALSE(cursor.OnRecord(RecordAt(40)));
  cursor.OnEnd(41);
  const Checkpoint stopped = Saved(cursor, 41);
  EXPECT_THAT(stopped.stopped, HasSubstr("offset 14 cannot be read: bad CRC"));
  EXPECT_TRUE(Resume(stopped, {10, 41}).stopped());
  const PartitionCursor again = Resume(Answered(stopped), {10, 41});
  EXPECT_FALSE(again.stopped());
  EXPECT_EQ(again.position(), 15);
}

}  // namespace
}  // namespace stoa::apps::sink
