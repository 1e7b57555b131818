#include "adaggregator/kafka/client.h"

#include <librdkafka/rdkafka.h>

#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/text.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr int kRequestTimeoutMs = 10'000;

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <typename T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t,
                            rd_kafka_topic_partition_list_destroy>;

// librdkafka's defaults for these skip or repeat records in silence.
KafkaClient::Settings FixedSettings(const std::string& brokers,
                                    const std::string& group) {
  return {{"bootstrap.servers", brokers},
          {"group.id", group},
          {"auto.offset.reset", "error"},
          {"enable.auto.commit", "false"},
          {"enable.auto.offset.store", "false"},
          {"enable.partition.eof", "true"},
          {"isolation.level", "read_committed"},
          // The cooperative one can hang and lose assignments.
          {"partition.assignment.strategy", "range,roundrobin"}};
}

KafkaClient::Settings DefaultSettings() {
  return {{"client.id", "adaggregator"},
          {"check.crcs", "true"},
          // The successor of a killed consumer waits this long.
          {"session.timeout.ms", "6000"},
          {"heartbeat.interval.ms", "500"},
          {"fetch.wait.max.ms", "100"}};
}

absl::Status KafkaError(rd_kafka_resp_err_t error, absl::string_view what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat(what, ": ", rd_kafka_err2str(error)));
}

PartitionList ToList(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(),
                                      partition.number)
        ->offset = offset;
  }
  return list;
}

}  // namespace

struct KafkaCallbacks {
  static void OnLog(const rd_kafka_t* /*client*/, int /*level*/,
                    const char* /*facility*/, const char* text) {
    Log(LogLevel::kInfo, "Kafka: %s", text);
  }

  static void OnError(rd_kafka_t* /*client*/, int error, const char* reason,
                      void* opaque) {
    auto& self = *static_cast<KafkaClient*>(opaque);
    if (error == RD_KAFKA_RESP_ERR__FATAL) {
      self.failure_.Update(
          absl::InternalError(absl::StrCat("Kafka: ", reason)));
    } else if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
      self.last_problem_ = reason;
      if (self.listener_ != nullptr) {
        Log(LogLevel::kWarning, "Kafka: %s; trying again", reason);
      }
    }
  }

  static void OnRebalance(rd_kafka_t* client, rd_kafka_resp_err_t change,
                          rd_kafka_topic_partition_list_t* list, void* opaque) {
    auto& self = *static_cast<KafkaClient*>(opaque);
    if (self.listener_ != nullptr && self.failure_.ok()) {
      if (change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        std::vector<PartitionId> partitions(list->cnt);
        for (int i = 0; i < list->cnt; ++i) {
          partitions[i] = {list->elems[i].topic, list->elems[i].partition};
        }
        self.failure_ = self.listener_->OnAssigned(std::move(partitions));
        if (self.failure_.ok()) return;
      } else {
        self.failure_ = self.listener_->OnRevoked();
      }
    }
    rd_kafka_assign(client, nullptr);
  }
};

absl::StatusOr<std::unique_ptr<KafkaClient>> KafkaClient::Connect(
    const std::string& brokers, const std::string& group, Settings settings) {
  for (const auto& [name, value] : FixedSettings(brokers, group)) {
    if (settings.emplace(name, value).first->second != value) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the Kafka setting %s must be '%s'", name, value));
    }
  }
  settings.merge(DefaultSettings());

  auto self = absl::WrapUnique(new KafkaClient);
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config(rd_kafka_conf_new());
  char problem[512];
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), problem,
                          sizeof(problem)) != RD_KAFKA_CONF_OK) {
      return absl::InvalidArgumentError(absl::StrCat("Kafka: ", problem));
    }
  }
  rd_kafka_conf_set_opaque(config.get(), self.get());
  rd_kafka_conf_set_log_cb(config.get(), KafkaCallbacks::OnLog);
  rd_kafka_conf_set_error_cb(config.get(), KafkaCallbacks::OnError);
  rd_kafka_conf_set_rebalance_cb(config.get(), KafkaCallbacks::OnRebalance);
  self->client_ =
      rd_kafka_new(RD_KAFKA_CONSUMER, config.get(), problem, sizeof(problem));
  if (self->client_ == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat("Kafka: ", problem));
  }
  std::ignore = config.release();  // The client has taken it.

  char* cluster_id = rd_kafka_clusterid(self->client_, kRequestTimeoutMs);
  if (cluster_id == nullptr) {
    rd_kafka_poll(self->client_, 0);  // Delivers the reason.
    return absl::UnavailableError(absl::StrFormat(
        "no Kafka broker answers at %s: %s", Quoted(brokers),
        self->last_problem_.empty() ? "timed out" : self->last_problem_));
  }
  self->cluster_id_ = cluster_id;
  rd_kafka_mem_free(self->client_, cluster_id);
  rd_kafka_poll_set_consumer(self->client_);
  return self;
}

KafkaClient::~KafkaClient() {
  if (client_ == nullptr) return;
  ReleaseMessage();
  listener_ = nullptr;
  rd_kafka_destroy(client_);
}

absl::Status KafkaClient::CheckTopic(const std::string& topic) {
  const std::string what = absl::StrCat("cannot read topic ", Quoted(topic));
  const Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle(
      rd_kafka_topic_new(client_, topic.c_str(), nullptr));
  if (handle == nullptr) return KafkaError(rd_kafka_last_error(), what);
  const rd_kafka_metadata_t* metadata = nullptr;
  STOA_RETURN_IF_ERROR(
      KafkaError(rd_kafka_metadata(client_, /*all_topics=*/0, handle.get(),
                                   &metadata, kRequestTimeoutMs),
                 what));
  const rd_kafka_resp_err_t error =
      metadata->topic_cnt == 1 ? metadata->topics[0].err
                               : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  rd_kafka_metadata_destroy(metadata);
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    return absl::NotFoundError(
        absl::StrCat("Kafka has no topic ", Quoted(topic)));
  }
  if (error == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE) return absl::OkStatus();
  return KafkaError(error, what);
}

absl::Status KafkaClient::Subscribe(const std::vector<std::string>& topics,
                                    Listener& listener) {
  Offsets all;
  for (const std::string& topic : topics) {
    STOA_RETURN_IF_ERROR(CheckTopic(topic));
    all[{topic, RD_KAFKA_PARTITION_UA}] = RD_KAFKA_OFFSET_INVALID;
  }
  listener_ = &listener;
  return KafkaError(rd_kafka_subscribe(client_, ToList(all).get()),
                    "cannot join the consumer group");
}

absl::Status KafkaClient::ReadFrom(const Offsets& offsets) {
  return KafkaError(rd_kafka_assign(client_, ToList(offsets).get()),
                    "cannot start to read the partitions");
}

void KafkaClient::ReleaseMessage() {
  if (message_ != nullptr) rd_kafka_message_destroy(message_);
  message_ = nullptr;
}

absl::StatusOr<Delivery> KafkaClient::Poll(absl::Duration wait) {
  ReleaseMessage();
  message_ = rd_kafka_consumer_poll(
      client_, static_cast<int>(absl::ToInt64Milliseconds(wait)));
  STOA_RETURN_IF_ERROR(failure_);
  if (message_ == nullptr) return Delivery();
  Delivery delivery = {
      .topic = message_->rkt ? rd_kafka_topic_name(message_->rkt) : "",
      .partition = message_->partition,
      .offset = message_->offset};
  switch (message_->err) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      delivery.kind = Delivery::Kind::kRecord;
      delivery.timestamp_ms = rd_kafka_message_timestamp(message_, nullptr);
      if (message_->payload != nullptr) {
        delivery.value.emplace(static_cast<const char*>(message_->payload),
                               message_->len);
      }
      return delivery;
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
      delivery.kind = Delivery::Kind::kEndOfPartition;
      return delivery;
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      delivery.kind = Delivery::Kind::kOffsetGone;
      return delivery;
    case RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED:  // It joins the group again.
      return delivery;
    default:  // Such as a damaged batch, which librdkafka would step over.
      return absl::UnavailableError(absl::StrCat(
          "Kafka: ", delivery.topic, delivery.topic.empty() ? "" : ": ",
          rd_kafka_message_errstr(message_)));
  }
}

void KafkaClient::HurryFetching(const PartitionId& partition) {
  StoredOffsets(partition).IgnoreError();
}

absl::StatusOr<OffsetRange> KafkaClient::StoredOffsets(
    const PartitionId& partition) {
  OffsetRange range;
  STOA_RETURN_IF_ERROR(KafkaError(
      rd_kafka_query_watermark_offsets(client_, partition.topic.c_str(),
                                       partition.number, &range.start,
                                       &range.end, kRequestTimeoutMs),
      absl::StrFormat("cannot get the offsets of topic %s partition %d",
                      partition.topic, partition.number)));
  return range;
}

void KafkaClient::Commit(const Offsets& offsets) {
  if (offsets.empty()) return;
  rd_kafka_commit(client_, ToList(offsets).get(), /*async=*/1);
}

}  // namespace stoa::ads
