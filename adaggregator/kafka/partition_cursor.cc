#include "adaggregator/kafka/partition_cursor.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "adaggregator/text.h"

namespace stoa::ads {
namespace {

constexpr int64_t kNoAnchor = -1;

uint64_t FingerprintOf(const Delivery& record) {
  return Fingerprint(record.value.value_or(""), record.timestamp_ms);
}

absl::Status Replaced(const Checkpoint& checkpoint, absl::string_view sign) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s: %s, so the topic was created again, cut short or compacted; if all "
      "that it holds is new, run the same command once with --as-new",
      checkpoint.name, sign));
}

}  // namespace

absl::StatusOr<PartitionCursor> PartitionCursor::Resume(Checkpoint checkpoint,
                                                        OffsetRange stored) {
  if (!checkpoint.stored()) checkpoint.next = stored.start;
  if (!checkpoint.stored() || checkpoint.anchor < stored.start) {
    checkpoint.anchor = kNoAnchor;
  }
  if (checkpoint.next < stored.start) {
    return absl::DataLossError(absl::StrFormat(
        "%s: offsets %d to %d were removed from Kafka before they were "
        "counted; to go on without them, run the same command once with "
        "--skip-lost",
        checkpoint.name, checkpoint.next, stored.start - 1));
  }
  if (checkpoint.next > stored.end) {
    return Replaced(checkpoint,
                    absl::StrFormat("it was counted up to offset %d, but now "
                                    "ends at %d",
                                    checkpoint.next, stored.end));
  }
  PartitionCursor cursor;
  cursor.verifying_ = checkpoint.anchor != kNoAnchor;
  cursor.start_ = cursor.verifying_ ? checkpoint.anchor : checkpoint.next;
  cursor.position_ = checkpoint.next;
  cursor.end_ = stored.end;
  cursor.checkpoint_ = std::move(checkpoint);
  return cursor;
}

bool PartitionCursor::has_anchor() const {
  return checkpoint_.anchor != kNoAnchor;
}

bool PartitionCursor::IsAnchor(const Delivery& delivery) const {
  return delivery.kind == Delivery::Kind::kRecord &&
         delivery.offset == checkpoint_.anchor &&
         FingerprintOf(delivery) == checkpoint_.fingerprint;
}

absl::StatusOr<bool> PartitionCursor::OnRecord(const Delivery& record) {
  if (verifying_ && !IsAnchor(record)) return AnchorDiffers();
  verifying_ = false;
  if (record.offset < position_) return false;
  const Anchor anchor = {record.offset, FingerprintOf(record)};
  if (!first_) first_ = anchor;
  last_ = anchor;
  position_ = record.offset + 1;
  return true;
}

// Transaction markers and aborted records take offsets, but are not delivered.
absl::Status PartitionCursor::OnEnd(int64_t offset) {
  if (verifying_) return AnchorDiffers();
  position_ = std::max(position_, offset);
  end_ = std::min(end_, position_);
  return absl::OkStatus();
}

absl::Status PartitionCursor::AnchorDiffers() const {
  return Replaced(checkpoint_,
                  absl::StrFormat("offset %d no longer holds the record that "
                                  "was read there",
                                  checkpoint_.anchor));
}

std::optional<Checkpoint> PartitionCursor::BeforeCounting() const {
  if (!first_ || has_anchor()) return std::nullopt;
  return With(*first_, first_->offset);
}

std::optional<Checkpoint> PartitionCursor::AfterCounting() const {
  // An empty partition is saved too, so that a loss from it will show.
  if (checkpoint_.stored() && position_ <= checkpoint_.next)
    return std::nullopt;
  return With(
      last_.value_or(Anchor{checkpoint_.anchor, checkpoint_.fingerprint}),
      position_);
}

Checkpoint PartitionCursor::With(Anchor anchor, int64_t next) const {
  Checkpoint checkpoint = checkpoint_;
  checkpoint.anchor = anchor.offset;
  checkpoint.fingerprint = anchor.fingerprint;
  checkpoint.next = next;
  return checkpoint;
}

Checkpoint SkipLostOffsets(Checkpoint checkpoint, OffsetRange stored) {
  checkpoint.lost += stored.start - checkpoint.next;
  checkpoint.next = stored.start;
  checkpoint.anchor = kNoAnchor;
  return checkpoint;
}

Checkpoint StartOver(Checkpoint checkpoint, OffsetRange stored) {
  ++checkpoint.generation;
  checkpoint.next = 0;
  return SkipLostOffsets(std::move(checkpoint), stored);
}

}  // namespace stoa::ads
