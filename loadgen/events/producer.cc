#include "loadgen/events/producer.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <algorithm>

#include "absl/memory/memory.h"
#include "absl/strings/str_format.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

constexpr int kConnectTimeoutMs = 10'000;
constexpr int kPollMs = 10;

constexpr int64_t kHostedPartitionBytes = 5 << 20;
constexpr int64_t kMinHostedPartitions = 4;
constexpr int64_t kMaxHostedPartitions = 128;
// What Kafka adds to a message that is alone in its batch, the worst case.
constexpr int64_t kFramingBytes = 80;

absl::Status KafkaError(rd_kafka_resp_err_t error, absl::string_view what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrFormat("%s: %s", what, rd_kafka_err2str(error)));
}

void OnFailedDelivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* message,
                      void* failure) {
  static_cast<absl::Status*>(failure)->Update(KafkaError(
      message->err, absl::StrFormat("cannot deliver to topic '%s'",
                                    rd_kafka_topic_name(message->rkt))));
}

void OnLog(const rd_kafka_t* /*client*/, int /*level*/,
           const char* /*facility*/, const char* text) {
  Log(LogLevel::kInfo, "Kafka: %s", text);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Producer>> Producer::Connect(
    const std::string& brokers, const std::string& topic) {
  auto producer = absl::WrapUnique(new Producer);
  producer->brokers_ = brokers;
  STOA_RETURN_IF_ERROR(producer->Start({{"bootstrap.servers", brokers}}));
  STOA_RETURN_IF_ERROR(producer->OpenTopic(topic));
  const rd_kafka_metadata_t* metadata = nullptr;
  STOA_RETURN_IF_ERROR(KafkaError(
      rd_kafka_metadata(producer->client_, /*all_topics=*/0, producer->topic_,
                        &metadata, kConnectTimeoutMs),
      absl::StrFormat("no Kafka broker answers at '%s'", brokers)));
  rd_kafka_metadata_destroy(metadata);
  return producer;
}

absl::StatusOr<std::unique_ptr<Producer>> Producer::HostBroker(
    const std::string& topic, int64_t messages, int64_t message_bytes) {
  const int64_t per_partition =
      kHostedPartitionBytes / (message_bytes + kFramingBytes);
  if (messages > per_partition * kMaxHostedPartitions) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the built-in broker holds at most %d events; use --brokers for more",
        per_partition * kMaxHostedPartitions));
  }
  auto producer = absl::WrapUnique(new Producer);
  producer->hosted_partitions_ = std::max(
      kMinHostedPartitions, (messages + per_partition - 1) / per_partition);
  STOA_RETURN_IF_ERROR(producer->Start({{"test.mock.num.brokers", "1"}}));
  rd_kafka_mock_cluster_t* broker =
      rd_kafka_handle_mock_cluster(producer->client_);
  producer->brokers_ = rd_kafka_mock_cluster_bootstraps(broker);
  STOA_RETURN_IF_ERROR(KafkaError(
      rd_kafka_mock_topic_create(broker, topic.c_str(),
                                 static_cast<int>(producer->hosted_partitions_),
                                 /*replication_factor=*/1),
      absl::StrFormat("cannot create topic '%s'", topic)));
  STOA_RETURN_IF_ERROR(producer->OpenTopic(topic));
  return producer;
}

absl::Status Producer::Start(std::map<std::string, std::string> settings) {
  settings.insert({{"enable.idempotence", "true"},
                   {"delivery.report.only.error", "true"},
                   {"message.timeout.ms", "60000"}});
  std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> config(
      rd_kafka_conf_new(), rd_kafka_conf_destroy);
  char problem[512];
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), problem,
                          sizeof(problem)) != RD_KAFKA_CONF_OK) {
      return absl::InvalidArgumentError(problem);
    }
  }
  rd_kafka_conf_set_opaque(config.get(), &failure_);
  rd_kafka_conf_set_dr_msg_cb(config.get(), OnFailedDelivery);
  rd_kafka_conf_set_log_cb(config.get(), OnLog);
  client_ = rd_kafka_new(RD_KAFKA_PRODUCER, rd_kafka_conf_dup(config.get()),
                         problem, sizeof(problem));
  if (client_ == nullptr) return absl::InvalidArgumentError(problem);
  return absl::OkStatus();
}

absl::Status Producer::OpenTopic(const std::string& topic) {
  topic_ = rd_kafka_topic_new(client_, topic.c_str(), nullptr);
  if (topic_ != nullptr) return absl::OkStatus();
  return KafkaError(rd_kafka_last_error(),
                    absl::StrFormat("cannot use topic '%s'", topic));
}

Producer::~Producer() {
  if (topic_ != nullptr) rd_kafka_topic_destroy(topic_);
  if (client_ != nullptr) rd_kafka_destroy(client_);
}

absl::Status Producer::Send(absl::string_view message) {
  const int32_t partition =
      hosted_partitions_ > 0 ? static_cast<int32_t>(sent_ % hosted_partitions_)
                             : RD_KAFKA_PARTITION_UA;
  while (rd_kafka_produce(topic_, partition, RD_KAFKA_MSG_F_COPY,
                          const_cast<char*>(message.data()), message.size(),
                          /*key=*/nullptr, 0, nullptr) != 0) {
    if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      return KafkaError(rd_kafka_last_error(),
                        absl::StrFormat("cannot send to topic '%s'",
                                        rd_kafka_topic_name(topic_)));
    }
    rd_kafka_poll(client_, kPollMs);
  }
  ++sent_;
  rd_kafka_poll(client_, 0);
  return failure_;
}

absl::Status Producer::Flush() {
  // message.timeout.ms ends the wait.
  STOA_RETURN_IF_ERROR(KafkaError(rd_kafka_flush(client_, /*timeout_ms=*/-1),
                                  "cannot deliver the last events"));
  return failure_;
}

}  // namespace stoa::loadgen
