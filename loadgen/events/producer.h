#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

struct rd_kafka_s;
struct rd_kafka_topic_s;

namespace stoa::loadgen {

// Sends messages to one Kafka topic, each exactly once. For one thread.
class Producer {
 public:
  static absl::StatusOr<std::unique_ptr<Producer>> Connect(
      const std::string& brokers, const std::string& topic);

  // Runs librdkafka's built-in broker for as long as this object lives. That
  // broker silently drops all but the last 5 MiB of a partition, so the topic
  // gets enough partitions to keep `messages` of up to `message_bytes` each.
  static absl::StatusOr<std::unique_ptr<Producer>> HostBroker(
      const std::string& topic, int64_t messages, int64_t message_bytes);

  ~Producer();
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;

  const std::string& brokers() const { return brokers_; }

  // Waits only while the queue is full. Fails once any message has failed.
  absl::Status Send(absl::string_view message);
  // OK means that the brokers have acknowledged everything sent so far.
  absl::Status Flush();

 private:
  Producer() = default;

  absl::Status Start(std::map<std::string, std::string> settings);
  absl::Status OpenTopic(const std::string& topic);

  std::string brokers_;
  rd_kafka_s* client_ = nullptr;
  rd_kafka_topic_s* topic_ = nullptr;
  int64_t hosted_partitions_ = 0;  // 0 leaves the choice to librdkafka.
  int64_t sent_ = 0;
  absl::Status failure_;
};

}  // namespace stoa::loadgen
