#include "apps/sink/topics.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "apps/text.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr absl::Duration kFirstWait = absl::Milliseconds(10);
constexpr absl::Duration kLaterWait = absl::Milliseconds(100);

// The next delivery of the one partition that `kafka` reads.
absl::StatusOr<Delivery> Await(KafkaClient& kafka,
                               const PartitionId& partition) {
  const absl::Time deadline = absl::Now() + kKafkaTimeout;
  for (auto wait = kFirstWait; absl::Now() < deadline; wait = kLaterWait) {
    STOA_ASSIGN_OR_RETURN(const Delivery delivery, kafka.Poll(wait));
    if (delivery.kind != Delivery::Kind::kNothing) return delivery;
    kafka.HurryFetching(partition);
  }
  return absl::UnavailableError("no broker answers for " +
                                partition.ToString());
}

}  // namespace

std::string TopicKeyPrefix(const std::string& cluster_id,
                           const std::string& topic) {
  return absl::StrCat(kKafkaKeyPrefix, cluster_id, "/", topic, "/");
}

absl::StatusOr<Probe> Probe::Connect(const ConsumeOptions& options,
                                     const std::string& group) {
  KafkaSettings settings = {{"fetch.message.max.bytes", "16384"},
                            {"fetch.wait.max.ms", "1"}};
  settings.insert(options.settings.begin(), options.settings.end());
  STOA_ASSIGN_OR_RETURN(std::unique_ptr<KafkaClient> kafka,
                        KafkaClient::Connect(options.brokers, group, settings));
  return Probe(std::move(kafka));
}

absl::StatusOr<bool> Probe::Holds(const PartitionId& partition, Anchor anchor) {
  STOA_RETURN_IF_ERROR(kafka_->ReadFrom({{partition, anchor.offset}}));
  const absl::StatusOr<Delivery> found = Await(*kafka_, partition);
  STOA_RETURN_IF_ERROR(kafka_->ReadFrom({}));
  STOA_RETURN_IF_ERROR(found.status());
  return found->kind == Delivery::Kind::kRecord && Anchor::Of(*found) == anchor;
}

absl::StatusOr<std::vector<SourceProgress>> GoOn(const Store& store,
                                                 const std::string& topic) {
  STOA_ASSIGN_OR_RETURN(std::vector<Checkpoint> checkpoints,
                        ListCheckpoints(store, kKafkaKeyPrefix));
  std::vector<SourceProgress> answered;
  for (Checkpoint& checkpoint : checkpoints) {
    const std::vector<std::string> key = absl::StrSplit(checkpoint.key, '/');
    if (checkpoint.stop == Stop::kNone || key[key.size() - 2] != topic)
      continue;
    checkpoint.go_on = true;
    STOA_RETURN_IF_ERROR(
        WithContext(SaveCheckpoint(store, checkpoint),
                    checkpoint.name + " has just changed; look again"));
    answered.push_back(checkpoint);
  }
  if (!answered.empty()) return answered;
  return absl::FailedPreconditionError(
      absl::StrCat("no partition of topic ", Quoted(topic), " is stopped"));
}

absl::Status Peek(
    const ConsumeOptions& options, int records,
    absl::FunctionRef<absl::Status(const std::string&, const Record&)> use) {
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<KafkaClient> kafka,
      KafkaClient::Connect(options.brokers,
                           options.group.empty() ? "stoa-peek" : options.group,
                           options.settings));
  for (const std::string& topic : options.topics) {
    STOA_ASSIGN_OR_RETURN(const auto partitions, kafka->Partitions(topic));
    int left = records;
    for (const PartitionId& partition : partitions) {
      if (left == 0) break;
      STOA_ASSIGN_OR_RETURN(const Range stored,
                            kafka->StoredOffsets(partition));
      if (stored.size() == 0) continue;
      STOA_RETURN_IF_ERROR(kafka->ReadFrom({{partition, stored.start}}));
      while (left > 0) {
        STOA_ASSIGN_OR_RETURN(const Delivery next, Await(*kafka, partition));
        if (next.kind != Delivery::Kind::kRecord) break;
        if (!next.value) continue;
        STOA_RETURN_IF_ERROR(
            use(absl::StrCat(partition.ToString(), " offset ", next.offset),
                next.ToRecord()));
        --left;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace stoa::apps::sink
