#include "adaggregator/kafka/consumer.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/events/json_decoder.h"
#include "adaggregator/kafka/partition_cursor.h"
#include "apps/shutdown.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

using Clock = std::chrono::steady_clock;

// A backlog is written in large batches, and a live stream soon.
constexpr std::chrono::milliseconds kLiveCommitPeriod(100);
constexpr std::chrono::milliseconds kBacklogCommitPeriod(1000);
constexpr absl::Duration kPollWait = absl::Milliseconds(10);
constexpr absl::Duration kProbeWait = absl::Seconds(2);
constexpr int kDeliveriesPerRound = 4096;

class Consumer : public KafkaClient::Listener {
 public:
  Consumer(const Tables& tables, const Mapping& mapping,
           const ConsumeOptions& options, KafkaClient& kafka,
           KafkaClient& probe)
      : tables_(tables),
        mapping_(mapping),
        options_(options),
        kafka_(kafka),
        probe_(probe),
        decoder_(mapping.field_names()),
        aggregator_(tables) {}

  absl::StatusOr<Summary> Run() {
    STOA_RETURN_IF_ERROR(kafka_.Subscribe(options_.topics, *this));
    for (bool done = false; !done;) {
      if (must_resume_) STOA_RETURN_IF_ERROR(Reassign());
      STOA_ASSIGN_OR_RETURN(const bool drained, ReadRound());
      const bool stop = apps::StopRequested();
      const bool finished = options_.until_caught_up && CaughtUp();
      const auto period = drained ? kLiveCommitPeriod : kBacklogCommitPeriod;
      if (stop || finished || aggregator_.full() ||
          Clock::now() - last_commit_ >= period) {
        STOA_RETURN_IF_ERROR(Commit());
        last_commit_ = Clock::now();
      }
      done = stop || (finished && !must_resume_);
    }
    if (!mapping_works_) STOA_RETURN_IF_ERROR(dropped_rejects_);
    const Summary& summary = aggregator_.summary();
    if (!mapping_works_ && (summary.rejected > 0 || !summary.ignored.empty())) {
      return aggregator_.NothingCounts();
    }
    return summary;
  }

 private:
  struct Partition {
    PartitionId id;
    PartitionCursor cursor;
    Aggregator::SourceId source = 0;
    bool at_end = false;
  };

  absl::Status OnAssigned(std::vector<PartitionId> assigned) override {
    std::ranges::sort(assigned);
    Offsets starts;
    for (const PartitionId& id : assigned) {
      STOA_ASSIGN_OR_RETURN(PartitionCursor cursor, Resume(id));
      if (cursor.checkpoint().stored()) mapping_works_ = true;
      starts[id] = cursor.start();
      const auto source = aggregator_.AddSource(cursor.checkpoint());
      partitions_.push_back({id, std::move(cursor), source});
    }
    assigned_ = true;
    Log(LogLevel::kInfo, "reading %d partitions", partitions_.size());
    return kafka_.ReadFrom(starts);
  }

  absl::Status OnRevoked() override {
    STOA_RETURN_IF_ERROR(Commit());
    aggregator_.Discard();
    must_resume_ = false;
    partitions_.clear();
    assigned_ = false;
    return absl::OkStatus();
  }

  // Starts again from the checkpoints, and so checks them against Kafka.
  absl::Status Reassign() {
    std::vector<PartitionId> assigned;
    assigned.reserve(partitions_.size());
    for (const Partition& partition : partitions_) {
      assigned.push_back(partition.id);
    }
    STOA_RETURN_IF_ERROR(OnRevoked());
    return OnAssigned(std::move(assigned));
  }

  absl::StatusOr<PartitionCursor> Resume(const PartitionId& id) {
    STOA_ASSIGN_OR_RETURN(
        Checkpoint checkpoint,
        LoadCheckpoint(tables_,
                       absl::StrCat(kKafkaKeyPrefix, kafka_.cluster_id(), "/",
                                    id.topic, "/", id.number)));
    checkpoint.name =
        absl::StrCat("topic ", id.topic, " partition ", id.number);
    STOA_ASSIGN_OR_RETURN(const OffsetRange stored, kafka_.StoredOffsets(id));
    auto cursor = PartitionCursor::Resume(checkpoint, stored);
    if (cursor.ok()) return cursor;
    STOA_ASSIGN_OR_RETURN(checkpoint,
                          GoOnAfter(cursor.status(), checkpoint, stored));
    return PartitionCursor::Resume(checkpoint, stored);
  }

  // Returns the `problem` of a cursor, unless the user has chosen to go on.
  absl::StatusOr<Checkpoint> GoOnAfter(const absl::Status& problem,
                                       Checkpoint checkpoint,
                                       OffsetRange stored) {
    const bool lost = absl::IsDataLoss(problem);
    if (!(lost ? options_.skip_lost : options_.as_new)) return problem;
    checkpoint = lost ? SkipLostOffsets(std::move(checkpoint), stored)
                      : StartOver(std::move(checkpoint), stored);
    STOA_RETURN_IF_ERROR(SaveCheckpoint(tables_, checkpoint));
    Log(LogLevel::kWarning, "%s goes on at offset %d", checkpoint.name,
        checkpoint.next);
    return checkpoint;
  }

  bool CaughtUp() const {
    return assigned_ &&
           std::ranges::all_of(partitions_, [](const Partition& partition) {
             return partition.cursor.caught_up();
           });
  }

  // Returns whether it has read all that Kafka had to give for now.
  absl::StatusOr<bool> ReadRound() {
    for (int i = 0; i < kDeliveriesPerRound && !aggregator_.full(); ++i) {
      STOA_ASSIGN_OR_RETURN(
          const Delivery delivery,
          kafka_.Poll(i == 0 ? kPollWait : absl::ZeroDuration()));
      if (delivery.kind == Delivery::Kind::kNothing) {
        const auto behind =
            std::ranges::find(partitions_, false, &Partition::at_end);
        if (behind == partitions_.end()) return true;
        if (i > 0) kafka_.HurryFetching(behind->id);
        return i == 0;
      }
      STOA_RETURN_IF_ERROR(Take(delivery));
    }
    return false;
  }

  absl::Status Take(const Delivery& delivery) {
    if (delivery.kind == Delivery::Kind::kOffsetGone) return Reassign();
    Partition* partition = Find(delivery);
    if (partition == nullptr) return absl::OkStatus();
    const absl::Status problem = Advance(*partition, delivery);
    if (problem.ok()) return absl::OkStatus();
    STOA_ASSIGN_OR_RETURN(const OffsetRange stored,
                          kafka_.StoredOffsets(partition->id));
    STOA_RETURN_IF_ERROR(
        GoOnAfter(problem, partition->cursor.checkpoint(), stored).status());
    must_resume_ = true;
    return Reassign();
  }

  Partition* Find(const Delivery& delivery) {
    const std::pair wanted(delivery.topic, delivery.partition);
    const auto key = [](const Partition& partition) {
      return std::pair(absl::string_view(partition.id.topic),
                       partition.id.number);
    };
    const auto found = std::ranges::lower_bound(partitions_, wanted, {}, key);
    return found != partitions_.end() && key(*found) == wanted ? &*found
                                                               : nullptr;
  }

  absl::Status Advance(Partition& partition, const Delivery& delivery) {
    partition.at_end = delivery.kind == Delivery::Kind::kEndOfPartition;
    if (partition.at_end) return partition.cursor.OnEnd(delivery.offset);
    STOA_ASSIGN_OR_RETURN(const bool is_new,
                          partition.cursor.OnRecord(delivery));
    if (!is_new) return absl::OkStatus();
    if (const absl::StatusOr<Event> event = Decode(delivery); event.ok()) {
      aggregator_.Add(partition.source, delivery.offset, *event);
    } else if (mapping_works_ || dropped_rejects_.ok()) {
      aggregator_.AddReject(partition.source, delivery.offset,
                            {absl::StrCat(partition.cursor.checkpoint().name,
                                          " offset ", delivery.offset),
                             event.status().message(), *delivery.value});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Event> Decode(const Delivery& record) {
    if (!record.value) return Event{.ignored_type = "(null)"};
    STOA_ASSIGN_OR_RETURN(const FieldValues values,
                          decoder_.Decode(*record.value));
    return mapping_.Interpret(values);
  }

  // Past a full batch of rejects it only looks for an event that counts, as far
  // as the partitions reached. If there is one, all is read again.
  absl::Status AwaitFirstCount() {
    if (aggregator_.has_counts()) {
      mapping_works_ = true;
      if (!dropped_rejects_.ok()) must_resume_ = true;
      return absl::OkStatus();
    }
    if (aggregator_.full()) {
      dropped_rejects_ = aggregator_.NothingCounts();
      aggregator_.Discard();
    }
    return CaughtUp() ? dropped_rejects_ : absl::OkStatus();
  }

  absl::Status Commit() {
    if (!mapping_works_) STOA_RETURN_IF_ERROR(AwaitFirstCount());
    if (!mapping_works_) return absl::OkStatus();
    if (!must_resume_) {
      STOA_ASSIGN_OR_RETURN(must_resume_, TopicsInDoubt());
    }
    if (must_resume_) {
      aggregator_.Discard();
      return absl::OkStatus();
    }
    for (Partition& partition : partitions_) {
      STOA_RETURN_IF_ERROR(
          Save(partition.cursor, &PartitionCursor::BeforeCounting));
    }
    STOA_RETURN_IF_ERROR(aggregator_.Commit());
    Offsets moved;
    for (auto& [id, cursor, source, at_end] : partitions_) {
      if (cursor.AfterCounting()) moved[id] = cursor.position();
      STOA_RETURN_IF_ERROR(Save(cursor, &PartitionCursor::AfterCounting));
    }
    kafka_.Commit(moved);
    return absl::OkStatus();
  }

  // librdkafka reads on in silence in a topic that was created again and has
  // grown past its position. If a record from before the batch is still there
  // now, the batch is from the same topic. One partition answers for all.
  absl::StatusOr<bool> TopicsInDoubt() {
    const auto moved = [](const Partition& partition) {
      return partition.cursor.AfterCounting().has_value();
    };
    if (std::ranges::none_of(partitions_, moved)) return false;
    absl::string_view checked;
    for (const Partition& partition : partitions_) {
      if (partition.id.topic == checked || !partition.cursor.has_anchor()) {
        continue;
      }
      checked = partition.id.topic;
      STOA_ASSIGN_OR_RETURN(const bool same, HoldsAnchor(partition));
      if (!same) return true;
    }
    return false;
  }

  // Waits for a broker that is away, until a stop is requested.
  absl::StatusOr<bool> HoldsAnchor(const Partition& partition) {
    STOA_RETURN_IF_ERROR(probe_.ReadFrom(
        {{partition.id, partition.cursor.checkpoint().anchor}}));
    STOA_ASSIGN_OR_RETURN(Delivery found, probe_.Poll(kPollWait));
    while (found.kind == Delivery::Kind::kNothing) {
      probe_.HurryFetching(partition.id);
      STOA_ASSIGN_OR_RETURN(found, probe_.Poll(kProbeWait));
      if (apps::StopRequested()) break;
    }
    const bool same = partition.cursor.IsAnchor(found);
    STOA_RETURN_IF_ERROR(probe_.ReadFrom({}));
    return same;
  }

  // A partition's former or next owner may save too. The further one wins.
  absl::Status Save(PartitionCursor& cursor,
                    std::optional<Checkpoint> (PartitionCursor::*due)() const) {
    while (std::optional<Checkpoint> checkpoint = (cursor.*due)()) {
      const absl::Status saved = SaveCheckpoint(tables_, *checkpoint);
      if (absl::IsAborted(saved)) {
        STOA_ASSIGN_OR_RETURN(checkpoint,
                              LoadCheckpoint(tables_, checkpoint->key));
        if (checkpoint->generation != cursor.checkpoint().generation) {
          return absl::AbortedError(absl::StrCat(
              checkpoint->name, ": another consumer has started it over"));
        }
      } else {
        STOA_RETURN_IF_ERROR(saved);
      }
      cursor.Saved(*std::move(checkpoint));
    }
    return absl::OkStatus();
  }

  const Tables& tables_;
  const Mapping& mapping_;
  const ConsumeOptions& options_;
  KafkaClient& kafka_;
  KafkaClient& probe_;  // Reads single records, outside the group.
  JsonDecoder decoder_;
  Aggregator aggregator_;
  bool assigned_ = false;
  // What was read since the checkpoints is in doubt.
  bool must_resume_ = false;
  std::vector<Partition> partitions_;  // Sorted by id.
  // Until an event of these partitions has counted, nothing is recorded as
  // read, so that a run with mistyped options costs nothing.
  bool mapping_works_ = false;
  // Not OK, and says why nothing counts, once rejects were dropped meanwhile.
  absl::Status dropped_rejects_;
  Clock::time_point last_commit_ = Clock::now();
};

}  // namespace

absl::StatusOr<Summary> Consume(const Tables& tables, const Mapping& mapping,
                                const ConsumeOptions& options) {
  // Consumers of two databases in one group would each see half the events.
  const std::string group =
      options.group.empty() ? "adaggregator-" + tables.id : options.group;
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<KafkaClient> kafka,
      KafkaClient::Connect(options.brokers, group, options.settings));
  KafkaClient::Settings one_record = {{"fetch.message.max.bytes", "16384"},
                                      {"fetch.wait.max.ms", "1"}};
  one_record.insert(options.settings.begin(), options.settings.end());
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<KafkaClient> probe,
      KafkaClient::Connect(options.brokers, group, one_record));
  return Consumer(tables, mapping, options, *kafka, *probe).Run();
}

}  // namespace stoa::ads
