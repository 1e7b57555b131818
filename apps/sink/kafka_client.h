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
#include "apps/sink/decoder.h"
#include "apps/sink/kafka_settings.h"
#include "apps/sink/progress.h"

// NOLINTBEGIN(readability-identifier-naming): librdkafka's own names.
struct rd_kafka_s;
struct rd_kafka_message_s;
// NOLINTEND(readability-identifier-naming)

namespace stoa::apps::sink {

inline constexpr absl::Duration kKafkaTimeout = absl::Seconds(10);

struct PartitionId {
  // Such as "topic ads partition 0".
  std::string ToString() const;
  auto operator<=>(const PartitionId&) const = default;

  std::string topic;
  int32_t number = 0;
};

using Offsets = std::map<PartitionId, int64_t>;

// What Poll returns. Its views last until the next call.
struct Delivery {
  enum class Kind : uint8_t {
    kNothing,
    kRecord,
    kEndOfPartition,  // `offset` is where the next record will be.
    kOffsetGone,      // The partition does not have the offset asked for.
    kUnreadable,      // A batch is stepped over; `value` says why.
    kAssignment,      // assignment() has changed, and nothing is being read.
  };

  // For a kRecord that has a value.
  Record ToRecord() const;

  Kind kind = Kind::kNothing;
  absl::string_view topic;
  int32_t partition = 0;
  int64_t offset = 0;
  int64_t timestamp_ms = 0;
  std::optional<absl::string_view> value;
};

// Reads only committed transactions, and never chooses an offset by itself. An
// error that may pass is UNAVAILABLE. For one thread.
class KafkaClient {
 public:
  // The settings that exactness depends on cannot be changed.
  static absl::StatusOr<std::unique_ptr<KafkaClient>> Connect(
      const std::string& brokers, const std::string& group,
      KafkaSettings settings);
  // Leaves the group.
  ~KafkaClient();

  const std::string& cluster_id() const { return cluster_id_; }

  // NOT_FOUND if the topic does not exist.
  absl::StatusOr<std::vector<PartitionId>> Partitions(const std::string& topic);
  absl::StatusOr<Range> StoredOffsets(const PartitionId& partition,
                                      absl::Duration timeout = kKafkaTimeout);
  // Asks their leaders, all at once. Fails unless each of them answers.
  absl::StatusOr<Offsets> Ends(const std::vector<PartitionId>& partitions,
                               absl::Duration timeout);
  // The end that the last fetch reported, if any. Asks nobody.
  std::optional<int64_t> KnownEnd(const PartitionId& partition);
  // False too if Kafka will not tell.
  absl::StatusOr<bool> IsCompacted(const std::string& topic);

  // Joins the group. It stays a member as long as Poll is called.
  absl::Status Subscribe(const std::vector<std::string>& topics);
  // Sorted; nullopt while the group is being formed.
  const std::optional<std::vector<PartitionId>>& assignment() const {
    return assignment_;
  }

  // Drops what was fetched before.
  absl::Status ReadFrom(const Offsets& offsets);
  absl::StatusOr<Delivery> Poll(absl::Duration wait);

  // librdkafka waits for up to a second before it fetches from a new topic or
  // after its queue was full, unless the partition's broker is asked something.
  void HurryFetching(const PartitionId& partition);

  // For tools that show lag. Does not wait, and a failure is of no consequence.
  void Commit(const Offsets& offsets);

 private:
  friend struct KafkaCallbacks;
  KafkaClient() = default;

  absl::Status FindCluster(const std::string& brokers,
                           const KafkaSettings& settings);
  absl::StatusOr<Delivery> FromError(Delivery delivery) const;
  void ReleaseMessage();

  rd_kafka_s* client_ = nullptr;
  rd_kafka_message_s* message_ = nullptr;  // The last Delivery's.
  std::string cluster_id_;
  bool subscribed_ = false;
  std::optional<std::vector<PartitionId>> assignment_;
  bool assignment_changed_ = false;
  std::string last_problem_;  // Of those that librdkafka retries.
  bool login_failed_ = false;
  absl::Status failure_;  // From a callback.
};

}  // namespace stoa::apps::sink
