#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "apps/sink/checkpoint.h"
#include "apps/sink/kafka_client.h"

namespace stoa::apps::sink {

// A record by which a partition is recognized.
struct Anchor {
  static Anchor Of(const Delivery& record);
  bool operator==(const Anchor&) const = default;

  int64_t offset = 0;
  uint64_t fingerprint = 0;
};

// A consumer's place in one partition. It reads the checkpoint's anchor record
// again before anything else: Kafka tells no other way whether a topic is still
// the one that was read. Where it finds offsets lost or other records, it stops
// and takes no more. It does no I/O.
class PartitionCursor {
 public:
  // Goes on from `checkpoint`, or with none from the first of the offsets that
  // are `stored`. `go_on_command` ends the explanation of a stop.
  PartitionCursor(Checkpoint checkpoint, Range stored,
                  std::string go_on_command);

  // Where reading must start.
  int64_t start() const { return start_; }
  // Everything below this has been read.
  int64_t position() const { return position_; }
  bool stopped() const { return checkpoint_.stop != Stop::kNone; }
  // Whether it will read no more of what the partition held at its making.
  bool caught_up() const {
    return stopped() || (!verifying_ && position_ >= goal_);
  }
  // Whether it has got past its checkpoint.
  bool moved() const { return !held_ && position_ > checkpoint_.next; }
  const Checkpoint& checkpoint() const { return checkpoint_; }

  // Whether the record is still to be applied.
  bool OnRecord(const Delivery& record);
  // A record was not applied after all. Reading goes on, but the checkpoint
  // stays where it is.
  void Hold() { held_ = true; }
  bool held() const { return held_; }
  // For Checkpoint::options.
  void SetOptions(const std::string& options);
  void OnEnd(int64_t offset);
  void OnUnreadable(absl::string_view reason);

  // Whether a record or an end shows that the anchor's offset is now a gap. In
  // a compacted topic that proves nothing, and ForgetAnchor must come next.
  bool SkipsAnchor(const Delivery& delivery) const {
    return verifying_ && delivery.offset > checkpoint_.anchor;
  }
  void ForgetAnchor() { verifying_ = anchored_ = false; }
  // A record that the partition was seen to hold: the checkpoint's anchor, or
  // else the first that was read.
  std::optional<Anchor> Witness() const;
  bool anchored() const { return anchored_; }

  // These two advance the checkpoint, and return it if it must be saved. If it
  // then is not, the cursor is of no more use.
  // Before the records read so far are applied: no row may have a mark from a
  // partition that could not be recognized.
  Checkpoint* BeforeWriting();
  // After that. `totals` are theirs, and `end` was the partition's when its
  // broker was last heard, at `seen`.
  Checkpoint* AfterWriting(const Totals& totals, int64_t end, absl::Time seen);

 private:
  void Check();
  void GoOn();
  void SkipToFirstStored();
  void StopAsReplaced(Stop stop, absl::string_view sign);
  void StopAtAnchor();
  void StopFor(Stop stop, absl::string_view reason, absl::string_view remedy);

  Checkpoint checkpoint_;
  Range stored_;
  std::string go_on_command_;
  bool changed_ = false;  // The checkpoint, since it was last returned.
  bool held_ = false;
  int64_t start_ = 0;
  int64_t position_ = 0;
  int64_t goal_ = 0;
  bool anchored_ = false;   // Kafka should still have the checkpoint's anchor.
  bool verifying_ = false;  // It has not come yet.
  std::optional<Anchor> first_;  // Of the records that were to be applied.
  std::optional<Anchor> last_;
};

}  // namespace stoa::apps::sink
