#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "apps/sink/consume.h"
#include "apps/sink/kafka_client.h"
#include "apps/sink/partition_cursor.h"

namespace stoa::apps::sink {

// What the keys of a topic's checkpoints start with.
std::string TopicKeyPrefix(const std::string& cluster_id,
                           const std::string& topic);

// Reads single records, outside the group.
class Probe {
 public:
  static absl::StatusOr<Probe> Connect(const ConsumeOptions& options,
                                       const std::string& group);

  // Whether the partition holds that record now.
  absl::StatusOr<bool> Holds(const PartitionId& partition, Anchor anchor);
  // As KafkaClient::Ends, with no fetch to wait behind.
  absl::StatusOr<Offsets> Ends(const std::vector<PartitionId>& partitions,
                               absl::Duration timeout) {
    return kafka_->Ends(partitions, timeout);
  }

 private:
  explicit Probe(std::unique_ptr<KafkaClient> kafka)
      : kafka_(std::move(kafka)) {}

  std::unique_ptr<KafkaClient> kafka_;
};

}  // namespace stoa::apps::sink
