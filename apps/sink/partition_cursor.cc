#include "apps/sink/partition_cursor.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/text.h"

namespace stoa::apps::sink {
namespace {

constexpr absl::Duration kIdleSavePeriod = absl::Seconds(5);

bool StartsOver(Stop stop) {
  return stop == Stop::kShorter || stop == Stop::kReplaced;
}

}  // namespace

Anchor Anchor::Of(const Delivery& record) {
  return {record.offset,
          Fingerprint(record.value.value_or(""), record.timestamp_ms)};
}

PartitionCursor::PartitionCursor(Checkpoint checkpoint, Range stored,
                                 std::string go_on_command)
    : checkpoint_(std::move(checkpoint)),
      stored_(stored),
      go_on_command_(std::move(go_on_command)),
      goal_(stored.end) {
  const Checkpoint before = checkpoint_;
  const bool is_new =
      std::exchange(checkpoint_.unreached, false) || !before.stored();
  if (is_new) {
    checkpoint_.next = stored.start;
    checkpoint_.anchor = stored.start - 1;
  }
  Check();
  // The user has answered one stop, which is no answer to another.
  if (std::exchange(checkpoint_.go_on, false) &&
      (checkpoint_.stop == before.stop ||
       (StartsOver(checkpoint_.stop) && StartsOver(before.stop)))) {
    GoOn();
  }
  changed_ = is_new || before.go_on || checkpoint_.stopped != before.stopped;
  position_ = checkpoint_.next;
  verifying_ = anchored_ = !stopped() && checkpoint_.anchor >= stored.start;
  start_ = verifying_ ? checkpoint_.anchor : position_;
}

// A stop that the offsets show is judged anew, since a broker that was behind
// may have caught up. Then the anchor must prove the partition to be the same.
void PartitionCursor::Check() {
  const Stop earlier = checkpoint_.stop;
  if (earlier == Stop::kReplaced) return;
  if (checkpoint_.next > stored_.end) {
    StopAsReplaced(Stop::kShorter,
                   absl::StrFormat("it was read up to offset %d, but now ends "
                                   "at %d",
                                   checkpoint_.next, stored_.end));
  } else if (earlier == Stop::kShorter &&
             (checkpoint_.anchor < stored_.start || checkpoint_.go_on)) {
    return;
  } else if (checkpoint_.next < stored_.start) {
    StopFor(Stop::kLost,
            absl::StrFormat("offsets %d to %d were removed from Kafka before "
                            "they were counted",
                            checkpoint_.next, stored_.start - 1),
            "go on without them");
  } else if (earlier != Stop::kUnreadable) {
    checkpoint_.stop = Stop::kNone;
    checkpoint_.stopped.clear();
  }
}

void PartitionCursor::GoOn() {
  if (StartsOver(checkpoint_.stop)) {
    if (checkpoint_.lag() > 0) {  // What the old topic was seen to have left.
      checkpoint_.lost.push_back({checkpoint_.next, checkpoint_.end});
    }
    ++checkpoint_.generation;
    checkpoint_.next = 0;
  }
  if (checkpoint_.stop != Stop::kUnreadable) SkipToFirstStored();
  checkpoint_.stop = Stop::kNone;
  checkpoint_.stopped.clear();
}

// The anchor becomes an offset that is gone. Only in another topic can it be
// back.
void PartitionCursor::SkipToFirstStored() {
  if (checkpoint_.next < stored_.start) {
    checkpoint_.lost.push_back({checkpoint_.next, stored_.start});
  }
  checkpoint_.next = stored_.start;
  checkpoint_.anchor = stored_.start - 1;
  checkpoint_.fingerprint = 0;
}

void PartitionCursor::StopAsReplaced(Stop stop, absl::string_view sign) {
  StopFor(stop,
          absl::StrCat(sign, ", so the topic was created again or cut short"),
          absl::StrFormat("count all that it holds, from offset %d, as new",
                          stored_.start));
}

void PartitionCursor::StopAtAnchor() {
  StopAsReplaced(Stop::kReplaced,
                 absl::StrFormat("it was read up to offset %d, but offset %d "
                                 "no longer holds the record that it did",
                                 checkpoint_.next, checkpoint_.anchor));
}

void PartitionCursor::StopFor(Stop stop, absl::string_view reason,
                              absl::string_view remedy) {
  checkpoint_.stop = stop;
  checkpoint_.stopped =
      absl::StrCat(reason, "; to ", remedy, ", run: ", go_on_command_);
  verifying_ = false;
  changed_ = true;
}

bool PartitionCursor::OnRecord(const Delivery& record) {
  const Anchor anchor = Anchor::Of(record);
  if (std::exchange(verifying_, false) &&
      anchor != Anchor{checkpoint_.anchor, checkpoint_.fingerprint}) {
    StopAtAnchor();
  }
  if (stopped() || record.offset < position_) return false;
  if (!first_) first_ = anchor;
  last_ = anchor;
  position_ = record.offset + 1;
  return true;
}

void PartitionCursor::SetOptions(const std::string& options) {
  if (checkpoint_.options == options) return;
  checkpoint_.options = options;
  changed_ = true;
}

// Transaction markers and aborted records take offsets, but are not delivered.
void PartitionCursor::OnEnd(int64_t offset) {
  if (verifying_) StopAtAnchor();
  if (stopped()) return;
  position_ = std::max(position_, offset);
  goal_ = std::min(goal_, position_);
}

void PartitionCursor::OnUnreadable(absl::string_view reason) {
  if (stopped()) return;
  StopFor(Stop::kUnreadable,
          absl::StrFormat("what follows offset %d cannot be read: %s",
                          position_ - 1, Displayable(reason)),
          "try again");
}

std::optional<Anchor> PartitionCursor::Witness() const {
  if (verifying_ || StartsOver(checkpoint_.stop)) return std::nullopt;
  if (!anchored_) return first_;
  return Anchor{checkpoint_.anchor, checkpoint_.fingerprint};
}

Checkpoint* PartitionCursor::BeforeWriting() {
  if (!first_ || anchored_ || held_) return nullptr;
  anchored_ = true;
  checkpoint_.next = checkpoint_.anchor = first_->offset;
  checkpoint_.fingerprint = first_->fingerprint;
  checkpoint_.end = std::max(position_, stored_.end);
  return &checkpoint_;
}

Checkpoint* PartitionCursor::AfterWriting(const Totals& totals, int64_t end,
                                          absl::Time seen) {
  if (verifying_) return nullptr;
  // A stopped one is left alone, for the command that answers it.
  const bool due = !stopped() && (end != checkpoint_.end ||
                                  seen - checkpoint_.seen >= kIdleSavePeriod);
  if (!std::exchange(changed_, false) && !moved() && !due) return nullptr;
  if (last_ && !held_) {
    checkpoint_.anchor = last_->offset;
    checkpoint_.fingerprint = last_->fingerprint;
  }
  if (!held_) checkpoint_.next = position_;
  checkpoint_.totals += totals;
  checkpoint_.seen = seen;
  if (!StartsOver(checkpoint_.stop)) checkpoint_.end = end;
  return &checkpoint_;
}

}  // namespace stoa::apps::sink
