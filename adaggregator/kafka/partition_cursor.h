#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "adaggregator/kafka/client.h"
#include "adaggregator/store/checkpoint.h"

namespace stoa::ads {

// A consumer's place in one partition. It reads the checkpoint's anchor record
// again before anything else: Kafka tells no other way whether a topic is still
// the one that was counted. It does no I/O.
//
// DATA_LOSS means that offsets were removed before they were counted, and
// FAILED_PRECONDITION that the partition holds other records than it did.
class PartitionCursor {
 public:
  // A partition with no checkpoint starts at its first record.
  static absl::StatusOr<PartitionCursor> Resume(Checkpoint checkpoint,
                                                OffsetRange stored);

  // Where reading must start.
  int64_t start() const { return start_; }

  // Whether the record is still to be counted.
  absl::StatusOr<bool> OnRecord(const Delivery& record);
  absl::Status OnEnd(int64_t offset);

  // Whether all that the partition held at Resume has been read.
  bool caught_up() const { return !verifying_ && position_ >= end_; }
  int64_t position() const { return position_; }

  // The last one that was loaded or saved.
  const Checkpoint& checkpoint() const { return checkpoint_; }
  bool has_anchor() const;
  // Whether this is the record that the checkpoint was made from.
  bool IsAnchor(const Delivery& delivery) const;

  // What to save before the records read so far are counted, if anything: no
  // row may have a mark from a partition that could not be recognized.
  std::optional<Checkpoint> BeforeCounting() const;
  // What to save after they are counted, if anything.
  std::optional<Checkpoint> AfterCounting() const;
  void Saved(Checkpoint checkpoint) { checkpoint_ = std::move(checkpoint); }

 private:
  struct Anchor {
    int64_t offset = 0;
    uint64_t fingerprint = 0;
  };

  PartitionCursor() = default;
  absl::Status AnchorDiffers() const;
  Checkpoint With(Anchor anchor, int64_t next) const;

  Checkpoint checkpoint_;
  int64_t start_ = 0;
  int64_t position_ = 0;  // Everything below has been read.
  int64_t end_ = 0;
  bool verifying_ = false;
  std::optional<Anchor> first_;  // Of the records that were to be counted.
  std::optional<Anchor> last_;
};

// What the checkpoint becomes when the user chooses to go on after DATA_LOSS,
// and after FAILED_PRECONDITION.
Checkpoint SkipLostOffsets(Checkpoint checkpoint, OffsetRange stored);
Checkpoint StartOver(Checkpoint checkpoint, OffsetRange stored);

}  // namespace stoa::ads
