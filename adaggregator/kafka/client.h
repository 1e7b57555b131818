#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

// NOLINTBEGIN(readability-identifier-naming): librdkafka's own names.
struct rd_kafka_s;
struct rd_kafka_message_s;
// NOLINTEND(readability-identifier-naming)

namespace stoa::ads {

struct PartitionId {
  std::string topic;
  int32_t number = 0;

  auto operator<=>(const PartitionId&) const = default;
};

using Offsets = std::map<PartitionId, int64_t>;

// The offsets from `start` up to, but not including, `end`.
struct OffsetRange {
  int64_t start = 0;
  int64_t end = 0;
};

// What Poll returns. Its views last until the next call.
struct Delivery {
  enum class Kind : uint8_t {
    kNothing,
    kRecord,
    kEndOfPartition,  // `offset` is where the next record will be.
    kOffsetGone,      // The partition does not have the offset asked for.
  };

  Kind kind = Kind::kNothing;
  absl::string_view topic;
  int32_t partition = 0;
  int64_t offset = 0;
  int64_t timestamp_ms = 0;
  std::optional<absl::string_view> value;
};

// A member of a consumer group, which reads only committed transactions and
// never chooses an offset by itself. For one thread.
class KafkaClient {
 public:
  // Called from Poll. An error becomes Poll's result.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Must call ReadFrom.
    virtual absl::Status OnAssigned(std::vector<PartitionId> partitions) = 0;
    virtual absl::Status OnRevoked() = 0;
  };

  using Settings = std::map<std::string, std::string>;

  // `settings` are librdkafka's. Those that exact counts depend on are refused.
  static absl::StatusOr<std::unique_ptr<KafkaClient>> Connect(
      const std::string& brokers, const std::string& group, Settings settings);
  // Leaves the group, without calling the listener.
  ~KafkaClient();

  const std::string& cluster_id() const { return cluster_id_; }

  // NOT_FOUND if a topic does not exist. `listener` must outlive each Poll.
  absl::Status Subscribe(const std::vector<std::string>& topics,
                         Listener& listener);
  // Drops what was fetched before.
  absl::Status ReadFrom(const Offsets& offsets);
  absl::StatusOr<Delivery> Poll(absl::Duration wait);

  // librdkafka waits for up to a second before it fetches from a new topic or
  // after its queue was full, unless the partition's broker is asked something.
  void HurryFetching(const PartitionId& partition);

  absl::StatusOr<OffsetRange> StoredOffsets(const PartitionId& partition);
  // For tools that show lag. Does not wait, and a failure is of no consequence.
  void Commit(const Offsets& offsets);

 private:
  friend struct KafkaCallbacks;
  KafkaClient() = default;

  absl::Status CheckTopic(const std::string& topic);
  void ReleaseMessage();

  rd_kafka_s* client_ = nullptr;
  rd_kafka_message_s* message_ = nullptr;  // The last Delivery's.
  Listener* listener_ = nullptr;
  std::string cluster_id_;
  std::string last_problem_;  // Of those that librdkafka retries.
  absl::Status failure_;      // From a callback.
};

}  // namespace stoa::ads
