#include "apps/sink/shift.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "apps/shutdown.h"
#include "apps/text.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

// A live stream is written soon, and a backlog in large batches. The last two
// run from the end of a commit, so a slow database gets larger batches.
constexpr absl::Duration kCommitPeriod = absl::Milliseconds(40);
constexpr absl::Duration kLongestLiveRead = absl::Milliseconds(100);
constexpr absl::Duration kLongestBacklogRead = absl::Seconds(1);
constexpr int64_t kBacklogOffsets = 50'000;
// With less than this left to read, a quiet moment is no pause of the fetching.
constexpr int64_t kHurryOffsets = 5'000;
constexpr int kDeliveriesPerRead = 2048;
constexpr absl::Duration kPollWait = absl::Milliseconds(10);
constexpr absl::Duration kPublishPeriod = absl::Seconds(1);
constexpr absl::Duration kStopCheckPeriod = absl::Milliseconds(500);
constexpr absl::Duration kAskPeriod = absl::Seconds(5);
constexpr absl::Duration kAskTimeout = absl::Seconds(1);
// Until partitions that are stopped, or that no broker served, are tried again.
constexpr absl::Duration kStoppedShift = absl::Minutes(1);
constexpr absl::Duration kUnreachedShift = absl::Seconds(2);
constexpr absl::Duration kImpatientKafkaTimeout = absl::Milliseconds(500);

absl::Status NothingCountsIn(const std::string& topic, const Summary& held) {
  return WithContext(held.NothingCounts(), "topic " + topic);
}

}  // namespace

absl::Status Shift::Start() {
  KafkaClient& kafka = context_.kafka;
  const absl::Time began = absl::Now();
  asked_at_ = began;
  context_.batch.Clear();
  const std::vector<PartitionId> ids = kafka.assignment().value();
  std::vector<std::string> keys;
  keys.reserve(ids.size());
  for (const PartitionId& id : ids) {
    keys.push_back(
        absl::StrCat(TopicKeyPrefix(kafka.cluster_id(), id.topic), id.number));
  }
  STOA_ASSIGN_OR_RETURN(std::vector<Checkpoint> checkpoints,
                        LoadCheckpoints(context_.store, keys, call_));
  STOA_RETURN_IF_ERROR(context_.store.CheckNotReset(call_));
  const auto& options = context_.options.decoder_options;
  for (const std::string& name : context_.options.topics) {
    Topic& topic = topics_[name];
    if (options.contains(name)) topic.options = options.at(name);
    topic.proven = context_.proven.contains(name);
    STOA_RETURN_IF_ERROR(CompareOptions(name, topic));
  }
  for (size_t i = 0; i < ids.size() && !(unreached_ && StopRequested()); ++i) {
    const absl::StatusOr<Range> stored = kafka.StoredOffsets(
        ids[i], unreached_ ? kImpatientKafkaTimeout : kKafkaTimeout);
    if (stored.ok()) {
      Add(ids[i], std::move(checkpoints[i]), *stored);
      continue;
    }
    if (!std::exchange(unreached_, true)) {
      Log(LogLevel::kWarning, "%s; trying again", stored.status().message());
    }
    if (checkpoints[i].stored()) continue;
    // With no checkpoint, the progress would not show that it is missing.
    checkpoints[i].name = ids[i].ToString();
    checkpoints[i].unreached = true;
    STOA_RETURN_IF_ERROR(
        SaveCheckpoints(context_.store, {&checkpoints[i]}, call_).front());
  }

  Offsets starts;
  for (const Partition& partition : partitions_) {
    if (partition.fetched) starts[partition.id] = partition.cursor.start();
  }
  committed_at_ = absl::Now();
  if (starts.size() < partitions_.size()) ends_at_ = began + kStoppedShift;
  if (unreached_) {  // Most of the time is left for the partitions that work.
    ends_at_ = committed_at_ + kUnreachedShift + 2 * (committed_at_ - began);
  }
  Log(LogLevel::kInfo, "reading %d partitions", starts.size());
  return kafka.ReadFrom(starts);
}

void Shift::Add(const PartitionId& id, Checkpoint checkpoint, Range stored) {
  checkpoint.name = id.ToString();
  const bool answered = checkpoint.go_on;
  PartitionCursor cursor(
      std::move(checkpoint), stored,
      absl::StrCat(context_.options.go_on_command, " --topic ", id.topic));
  if (cursor.stopped()) {
    Log(LogLevel::kError, "%s is stopped: %s", id.ToString(),
        cursor.checkpoint().stopped);
  } else if (answered) {
    Log(LogLevel::kWarning, "%s goes on at offset %d", id.ToString(),
        cursor.position());
  }
  const Batch::SourceId source = context_.batch.AddSource(cursor.checkpoint());
  const bool fetched = !cursor.stopped();
  partitions_.push_back({.id = id,
                         .topic = &topics_[id.topic],
                         .cursor = std::move(cursor),
                         .source = source,
                         .end = stored.end,
                         .seen = asked_at_,
                         .fetched = fetched});
}

absl::Status Shift::Read() {
  if (!reading_since_) reading_since_ = absl::Now();
  drained_ = false;
  for (int i = 0; i < kDeliveriesPerRead && !over_ && !context_.batch.full();
       ++i) {
    STOA_ASSIGN_OR_RETURN(
        const Delivery delivery,
        context_.kafka.Poll(i == 0 ? kPollWait : absl::ZeroDuration()));
    if (delivery.kind == Delivery::Kind::kNothing) {
      drained_ = true;
      HurryIfBehind();
      break;
    }
    STOA_RETURN_IF_ERROR(Take(delivery));
  }
  UpdateEnds();
  return absl::OkStatus();
}

absl::Status Shift::Take(const Delivery& delivery) {
  using Kind = Delivery::Kind;
  over_ =
      delivery.kind == Kind::kAssignment || delivery.kind == Kind::kOffsetGone;
  Partition* partition = over_ ? nullptr : Find(delivery);
  if (partition == nullptr) return absl::OkStatus();
  PartitionCursor& cursor = partition->cursor;
  partition->heard = partition->fresh = true;
  partition->at_end = delivery.kind == Kind::kEndOfPartition;
  if (delivery.kind == Kind::kUnreadable) {
    cursor.OnUnreadable(*delivery.value);
    return absl::OkStatus();
  }
  if (cursor.SkipsAnchor(delivery)) {
    STOA_ASSIGN_OR_RETURN(const bool compacted,
                          context_.kafka.IsCompacted(partition->id.topic));
    if (compacted) cursor.ForgetAnchor();
  }
  if (partition->at_end) {
    cursor.OnEnd(delivery.offset);
  } else if (cursor.OnRecord(delivery)) {
    Apply(*partition, delivery);
  }
  return absl::OkStatus();
}

// Until a topic's options are proven, it only looks for a record that counts.
void Shift::Apply(Partition& partition, const Delivery& record) {
  Batch& batch = context_.batch;
  Topic& topic = *partition.topic;
  if (!record.value) {
    batch.Ignore("(null)");
  } else if (batch.Decode(record.ToRecord()) && !topic.proven) {
    Prove(partition.id.topic, topic);
  }
  if (topic.proven) {
    batch.Add(partition.source, record.offset, record.offset);
  } else {
    partition.cursor.Hold();
    batch.Tally(partition.source, record.offset, topic.held);
  }
}

Shift::Partition* Shift::Find(const Delivery& delivery) {
  const std::pair wanted(delivery.topic, delivery.partition);
  const auto key = [](const Partition& partition) {
    return std::pair(absl::string_view(partition.id.topic),
                     partition.id.number);
  };
  if (last_ == nullptr || key(*last_) != wanted) {
    const auto found = std::ranges::lower_bound(partitions_, wanted, {}, key);
    last_ =
        found != partitions_.end() && key(*found) == wanted ? &*found : nullptr;
  }
  return last_;
}

void Shift::UpdateEnds() {
  for (Partition& partition : partitions_) {
    if (!partition.heard) continue;
    partition.end = std::max(
        {partition.cursor.position(), partition.told_end,
         context_.kafka.KnownEnd(partition.id).value_or(partition.end)});
  }
}

// A partition that nobody writes to is as silent as one whose broker is away.
void Shift::AskForEnds() {
  if (partitions_.empty() || committed_at_ - asked_at_ < kAskPeriod) return;
  asked_at_ = committed_at_;
  std::vector<PartitionId> ids(partitions_.size());
  std::ranges::transform(partitions_, ids.begin(), &Partition::id);
  const absl::StatusOr<Offsets> ends = context_.probe.Ends(ids, kAskTimeout);
  if (!ends.ok()) {
    Log(LogLevel::kWarning, "%s; trying again", ends.status().message());
    return;
  }
  for (Partition& partition : partitions_) {
    partition.told_end = ends->at(partition.id);
    partition.end = std::max(partition.end, partition.told_end);
    partition.seen = asked_at_;
  }
}

void Shift::HurryIfBehind() {
  const auto behind =
      std::ranges::find_if(partitions_, [](const Partition& partition) {
        return !partition.cursor.stopped() && !partition.at_end &&
               (!partition.heard ||
                partition.end - partition.cursor.position() > kHurryOffsets);
      });
  if (behind != partitions_.end()) context_.kafka.HurryFetching(behind->id);
}

// A partition that waits for an open transaction has lag, but no backlog.
bool Shift::commit_is_due() const {
  int64_t backlog = 0;
  for (const Partition& partition : partitions_) {
    if (partition.at_end || partition.cursor.stopped()) continue;
    backlog += partition.end - partition.cursor.position();
  }
  if (context_.batch.full()) return true;
  const absl::Time now = absl::Now();
  const absl::Duration read_for = now - reading_since_.value_or(now);
  if (backlog > kBacklogOffsets) return read_for >= kLongestBacklogRead;
  return read_for >= kLongestLiveRead ||
         (drained_ && now - committed_at_ >= kCommitPeriod);
}

bool Shift::caught_up() const {
  return !over_ && !unreached_ &&
         std::ranges::all_of(partitions_, [](const Partition& partition) {
           return partition.cursor.caught_up();
         });
}

int64_t Shift::lag() const {
  int64_t lag = 0;
  for (const Partition& partition : partitions_) {
    const PartitionCursor& cursor = partition.cursor;
    const int64_t next =
        cursor.held() ? cursor.checkpoint().next : cursor.position();
    lag += std::max<int64_t>(partition.end - next, 0);
  }
  return lag;
}

std::vector<std::string> Shift::Stops() const {
  std::vector<std::string> stops;
  for (const Partition& partition : partitions_) {
    const Checkpoint& checkpoint = partition.cursor.checkpoint();
    if (!partition.cursor.stopped()) continue;
    stops.push_back(
        absl::StrCat(checkpoint.name, " is stopped: ", checkpoint.stopped));
  }
  return stops;
}

absl::Status Shift::CheckOptionsWork() const {
  for (const auto& [name, topic] : topics_) {
    if (topic.held.totals.consumed() > 0)
      return NothingCountsIn(name, topic.held);
  }
  return absl::OkStatus();
}

absl::Status Shift::Commit() {
  if (!over_) STOA_RETURN_IF_ERROR(ReviewHeldTopics());
  if (over_) return absl::OkStatus();
  committed_at_ = absl::Now();
  reading_since_.reset();
  STOA_ASSIGN_OR_RETURN(const bool same, TopicsAreTheSame());
  over_ = !same;
  if (over_) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(WriteBatch());
  AskForEnds();
  STOA_RETURN_IF_ERROR(SaveProgress());
  if (committed_at_ - published_at_ >= kPublishPeriod) PublishOffsets();
  return absl::OkStatus();
}

// With those that have counted in an earlier run, or in another instance.
absl::Status Shift::CompareOptions(const std::string& name, Topic& topic) {
  STOA_ASSIGN_OR_RETURN(
      const std::vector<Checkpoint> checkpoints,
      ListCheckpoints(context_.store,
                      TopicKeyPrefix(context_.kafka.cluster_id(), name),
                      call_));
  for (const Checkpoint& checkpoint : checkpoints) {
    if (checkpoint.totals.counted == 0) continue;
    if (checkpoint.options == topic.options) {
      Prove(name, topic);
    } else if (!context_.options.new_options) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "topic %s was counted with other options: %s; now they are: %s; if "
          "the change is meant, give --new-options",
          name, Displayable(checkpoint.options), Displayable(topic.options)));
    }
  }
  return absl::OkStatus();
}

// What was passed over is read again, by a new shift.
void Shift::Prove(const std::string& name, Topic& topic) {
  context_.proven.insert(name);
  topic.proven = true;
  if (topic.held.totals.consumed() > 0) over_ = true;
}

absl::Status Shift::ReviewHeldTopics() {
  for (auto& [name, topic] : topics_) {
    if (topic.held.totals.consumed() == 0) continue;
    STOA_RETURN_IF_ERROR(CompareOptions(name, topic));
    const bool read_all = std::ranges::all_of(
        partitions_, [held = &topic](const Partition& partition) {
          return partition.topic != held || partition.cursor.caught_up();
        });
    if (topic.proven || !read_all || context_.options.until_caught_up ||
        std::exchange(topic.warned, true)) {
      continue;
    }
    Log(LogLevel::kWarning, "%s; its records wait until one counts",
        NothingCountsIn(name, topic.held).message());
  }
  return absl::OkStatus();
}

// librdkafka reads on in silence in a topic that was created again and has
// grown past its position. If a record from before the batch is still there
// now, the batch is from the same topic. One partition answers for all.
absl::StatusOr<bool> Shift::TopicsAreTheSame() {
  const auto worth = [](const PartitionCursor& cursor) {
    return std::tuple(cursor.Witness().has_value(), cursor.anchored(),
                      cursor.moved());
  };
  struct Evidence {
    const Partition* witness = nullptr;
    bool moved = false;
  };
  std::map<absl::string_view, Evidence> topics;
  for (const Partition& partition : partitions_) {
    Evidence& topic = topics[partition.id.topic];
    topic.moved |= partition.cursor.moved();
    if (topic.witness == nullptr ||
        worth(partition.cursor) > worth(topic.witness->cursor)) {
      topic.witness = &partition;
    }
  }
  for (const auto& [name, topic] : topics) {
    const std::optional<Anchor> anchor = topic.witness->cursor.Witness();
    if (!topic.moved || !anchor) continue;
    STOA_ASSIGN_OR_RETURN(const bool same,
                          context_.probe.Holds(topic.witness->id, *anchor));
    if (!same) return false;
  }
  return true;
}

absl::Status Shift::WriteBatch() {
  std::vector<Checkpoint*> due;
  for (Partition& partition : partitions_) {
    if (Checkpoint* checkpoint = partition.cursor.BeforeWriting()) {
      due.push_back(checkpoint);
    }
  }
  for (const absl::Status& saved :
       SaveCheckpoints(context_.store, due, call_)) {
    STOA_RETURN_IF_ERROR(saved);
  }
  return context_.batch.Write(call_);
}

absl::Status Shift::SaveProgress() {
  std::vector<Checkpoint*> due;
  std::vector<const Summary*> summaries;
  for (Partition& partition : partitions_) {
    if (std::exchange(partition.fresh, false)) partition.seen = committed_at_;
    if (partition.topic->proven)
      partition.cursor.SetOptions(partition.topic->options);
    const Summary& read = context_.batch.summary(partition.source);
    Checkpoint* checkpoint = partition.cursor.AfterWriting(
        read.totals, partition.end, partition.seen);
    if (checkpoint == nullptr) continue;
    due.push_back(checkpoint);
    summaries.push_back(&read);
  }
  absl::Status all;
  const auto saved = SaveCheckpoints(context_.store, due, call_);
  for (size_t i = 0; i < saved.size(); ++i) {
    if (saved[i].ok()) context_.summary += *summaries[i];
    all.Update(saved[i]);
  }
  context_.batch.Clear();
  STOA_RETURN_IF_ERROR(all);
  STOA_ASSIGN_OR_RETURN(over_, NeedsNewShift());
  return absl::OkStatus();
}

// A new shift fetches no partition that has just stopped, and acts on the
// answer to a stop.
absl::StatusOr<bool> Shift::NeedsNewShift() {
  if (committed_at_ >= ends_at_) return true;
  std::vector<std::string> stopped;
  for (const Partition& partition : partitions_) {
    if (!partition.cursor.stopped()) continue;
    if (partition.fetched) return true;
    stopped.push_back(partition.cursor.checkpoint().key);
  }
  if (stopped.empty() || committed_at_ - stops_checked_at_ < kStopCheckPeriod) {
    return false;
  }
  stops_checked_at_ = committed_at_;
  STOA_ASSIGN_OR_RETURN(const std::vector<Checkpoint> checkpoints,
                        LoadCheckpoints(context_.store, stopped, call_));
  return std::ranges::any_of(checkpoints, [](const Checkpoint& checkpoint) {
    return checkpoint.go_on || checkpoint.stop == Stop::kNone;
  });
}

void Shift::PublishOffsets() {
  Offsets offsets;
  for (const Partition& partition : partitions_) {
    if (partition.cursor.stopped()) continue;
    offsets[partition.id] = partition.cursor.checkpoint().next;
  }
  context_.kafka.Commit(offsets);
  published_at_ = committed_at_;
}

}  // namespace stoa::apps::sink
