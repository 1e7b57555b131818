#include "apps/sink/kafka_client.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "apps/text.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr absl::Duration kHurryTimeout = absl::Milliseconds(500);
constexpr absl::Duration kConnectStep = absl::Milliseconds(500);
// 1980. A producer that gives less has no clock, or gives seconds.
constexpr int64_t kFirstTimestampMs = 315'532'800'000;
constexpr int kFirstVersionWithScramForKafka4 = 0x020601ff;

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <typename T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t,
                            rd_kafka_topic_partition_list_destroy>;

int Millis(absl::Duration time) {
  return static_cast<int>(absl::ToInt64Milliseconds(time));
}

// librdkafka's defaults for these skip or repeat records in silence.
KafkaSettings FixedSettings(const std::string& brokers,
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

KafkaSettings DefaultSettings() {
  return {{"client.id", "stoa"},
          {"check.crcs", "true"},
          // The successor of a killed consumer waits this long.
          {"session.timeout.ms", "6000"},
          {"heartbeat.interval.ms", "500"},
          {"fetch.wait.max.ms", "100"},
          // One fetch of many partitions is held in memory whole.
          {"fetch.max.bytes", "8388608"},
          // How soon an added partition is noticed.
          {"topic.metadata.refresh.interval.ms", "10000"}};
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

std::string ScramHint(const KafkaSettings& settings) {
  const bool scram = std::ranges::any_of(settings, [](const auto& setting) {
    return absl::StartsWith(setting.first, "sasl.mechanism") &&
           absl::StartsWith(setting.second, "SCRAM");
  });
  if (!scram || rd_kafka_version() >= kFirstVersionWithScramForKafka4)
    return "";
  return absl::StrCat(
      "; Kafka 4 refuses even a right SCRAM password from "
      "librdkafka before 2.6.1, and this is ",
      rd_kafka_version_str());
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
      self.login_failed_ = error == RD_KAFKA_RESP_ERR__AUTHENTICATION;
      if (self.subscribed_) {
        Log(LogLevel::kWarning, "Kafka: %s; trying again", reason);
      }
    }
  }

  // The whole group waits for this, so it must not wait for the database.
  static void OnRebalance(rd_kafka_t* client, rd_kafka_resp_err_t change,
                          rd_kafka_topic_partition_list_t* list, void* opaque) {
    auto& self = *static_cast<KafkaClient*>(opaque);
    self.assignment_.reset();
    self.assignment_changed_ = true;
    if (change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS && self.subscribed_) {
      std::vector<PartitionId>& partitions =
          self.assignment_.emplace(list->cnt);
      for (int i = 0; i < list->cnt; ++i) {
        partitions[i] = {list->elems[i].topic, list->elems[i].partition};
      }
      std::ranges::sort(partitions);
      rd_kafka_assign(client, ToList({}).get());
    } else {
      rd_kafka_assign(client, nullptr);
    }
    rd_kafka_yield(client);  // Ends the poll before it takes a record.
  }
};

std::string PartitionId::ToString() const {
  return absl::StrCat("topic ", topic, " partition ", number);
}

Record Delivery::ToRecord() const {
  Record record = {value.value_or(""), topic};
  if (timestamp_ms >= kFirstTimestampMs) {
    record.written_by = absl::FromUnixMillis(timestamp_ms);
  }
  return record;
}

absl::StatusOr<std::unique_ptr<KafkaClient>> KafkaClient::Connect(
    const std::string& brokers, const std::string& group,
    KafkaSettings settings) {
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
  STOA_RETURN_IF_ERROR(self->FindCluster(brokers, settings));
  rd_kafka_poll_set_consumer(self->client_);
  return self;
}

absl::Status KafkaClient::FindCluster(const std::string& brokers,
                                      const KafkaSettings& settings) {
  for (const absl::Time deadline = absl::Now() + kKafkaTimeout;
       absl::Now() < deadline;) {
    if (char* id = rd_kafka_clusterid(client_, Millis(kConnectStep))) {
      cluster_id_ = id;
      rd_kafka_mem_free(client_, id);
      return absl::OkStatus();
    }
    rd_kafka_poll(client_, /*timeout_ms=*/1);  // Delivers the reason.
    if (login_failed_) {
      return absl::UnauthenticatedError(absl::StrCat(
          "Kafka refuses the login: ", last_problem_, ScramHint(settings)));
    }
  }
  return absl::UnavailableError(
      absl::StrFormat("no Kafka broker answers at %s: %s", Quoted(brokers),
                      last_problem_.empty() ? "timed out" : last_problem_));
}

KafkaClient::~KafkaClient() {
  if (client_ == nullptr) return;
  ReleaseMessage();
  subscribed_ = false;
  rd_kafka_destroy(client_);
}

absl::StatusOr<std::vector<PartitionId>> KafkaClient::Partitions(
    const std::string& topic) {
  const std::string what = absl::StrCat("cannot read topic ", Quoted(topic));
  const Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle(
      rd_kafka_topic_new(client_, topic.c_str(), nullptr));
  if (handle == nullptr) return KafkaError(rd_kafka_last_error(), what);
  const rd_kafka_metadata_t* answer = nullptr;
  STOA_RETURN_IF_ERROR(
      KafkaError(rd_kafka_metadata(client_, /*all_topics=*/0, handle.get(),
                                   &answer, Millis(kKafkaTimeout)),
                 what));
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(
      answer);
  if (metadata->topic_cnt != 1 ||
      metadata->topics->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    return absl::NotFoundError(
        absl::StrCat("Kafka has no topic ", Quoted(topic)));
  }
  if (metadata->topics->err != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE) {
    STOA_RETURN_IF_ERROR(KafkaError(metadata->topics->err, what));
  }
  std::vector<PartitionId> partitions(metadata->topics->partition_cnt);
  for (int32_t i = 0; i < std::ssize(partitions); ++i)
    partitions[i] = {topic, i};
  return partitions;
}

absl::StatusOr<Range> KafkaClient::StoredOffsets(const PartitionId& partition,
                                                 absl::Duration timeout) {
  Range range;
  STOA_RETURN_IF_ERROR(KafkaError(
      rd_kafka_query_watermark_offsets(client_, partition.topic.c_str(),
                                       partition.number, &range.start,
                                       &range.end, Millis(timeout)),
      "cannot get the offsets of " + partition.ToString()));
  return range;
}

absl::StatusOr<Offsets> KafkaClient::Ends(
    const std::vector<PartitionId>& partitions, absl::Duration timeout) {
  constexpr absl::string_view kWhat = "cannot learn where the partitions end";
  Offsets ends;
  for (const PartitionId& id : partitions) ends[id] = RD_KAFKA_OFFSET_END;
  const PartitionList list = ToList(ends);
  STOA_RETURN_IF_ERROR(KafkaError(
      rd_kafka_offsets_for_times(client_, list.get(), Millis(timeout)), kWhat));
  for (int i = 0; i < list->cnt; ++i) {
    const rd_kafka_topic_partition_t& answer = list->elems[i];
    STOA_RETURN_IF_ERROR(KafkaError(answer.err, kWhat));
    if (answer.offset < 0) return absl::UnavailableError(kWhat);
    ends[{answer.topic, answer.partition}] = answer.offset;
  }
  return ends;
}

std::optional<int64_t> KafkaClient::KnownEnd(const PartitionId& partition) {
  Range range = {.end = RD_KAFKA_OFFSET_INVALID};
  rd_kafka_get_watermark_offsets(client_, partition.topic.c_str(),
                                 partition.number, &range.start, &range.end);
  return range.end >= 0 ? std::optional(range.end) : std::nullopt;
}

absl::StatusOr<bool> KafkaClient::IsCompacted(const std::string& topic) {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers(
      rd_kafka_queue_new(client_));
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> asked(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  rd_kafka_ConfigResource_t* question = asked.get();
  rd_kafka_DescribeConfigs(client_, &question, 1, nullptr, answers.get());
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
      rd_kafka_queue_poll(answers.get(), Millis(kKafkaTimeout)));
  STOA_RETURN_IF_ERROR(KafkaError(answer ? rd_kafka_event_error(answer.get())
                                         : RD_KAFKA_RESP_ERR__TIMED_OUT,
                                  "cannot get the settings of topic " + topic));
  size_t count = 0;
  const auto* resources = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
  if (count != 1) return false;
  const auto* entries = rd_kafka_ConfigResource_configs(resources[0], &count);
  return std::any_of(entries, entries + count, [](const auto* entry) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    return rd_kafka_ConfigEntry_name(entry) ==
               absl::string_view("cleanup.policy") &&
           value != nullptr && absl::StrContains(value, "compact");
  });
}

absl::Status KafkaClient::Subscribe(const std::vector<std::string>& topics) {
  Offsets all;
  for (const std::string& topic : topics) {
    STOA_RETURN_IF_ERROR(Partitions(topic).status());
    all[{topic, RD_KAFKA_PARTITION_UA}] = RD_KAFKA_OFFSET_INVALID;
  }
  subscribed_ = true;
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
  message_ = rd_kafka_consumer_poll(client_, Millis(wait));
  if (!failure_.ok()) return failure_;
  if (std::exchange(assignment_changed_, false)) {
    return Delivery{.kind = Delivery::Kind::kAssignment};
  }
  if (message_ == nullptr) return Delivery();
  Delivery delivery = {
      .topic = message_->rkt ? rd_kafka_topic_name(message_->rkt) : "",
      .partition = message_->partition,
      .offset = message_->offset};
  if (message_->err != RD_KAFKA_RESP_ERR_NO_ERROR) return FromError(delivery);
  delivery.kind = Delivery::Kind::kRecord;
  delivery.timestamp_ms = rd_kafka_message_timestamp(message_, nullptr);
  if (message_->payload != nullptr) {
    delivery.value.emplace(static_cast<const char*>(message_->payload),
                           message_->len);
  }
  return delivery;
}

absl::StatusOr<Delivery> KafkaClient::FromError(Delivery delivery) const {
  const auto describe = [&] {
    return absl::StrCat("Kafka: ", delivery.topic,
                        delivery.topic.empty() ? "" : ": ",
                        rd_kafka_message_errstr(message_));
  };
  switch (message_->err) {
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
      delivery.kind = Delivery::Kind::kEndOfPartition;
      return delivery;
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      delivery.kind = Delivery::Kind::kOffsetGone;
      return delivery;
    case RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED:  // It joins the group again.
      return delivery;
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    case RD_KAFKA_RESP_ERR_INVALID_MSG:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
      if (delivery.topic.empty()) return absl::UnavailableError(describe());
      delivery.kind = Delivery::Kind::kUnreadable;
      delivery.value = rd_kafka_message_errstr(message_);
      return delivery;
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      return absl::PermissionDeniedError(describe());
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
      return absl::FailedPreconditionError(describe());
    default:
      return absl::UnavailableError(describe());
  }
}

void KafkaClient::HurryFetching(const PartitionId& partition) {
  StoredOffsets(partition, kHurryTimeout).IgnoreError();
}

void KafkaClient::Commit(const Offsets& offsets) {
  if (offsets.empty()) return;
  rd_kafka_commit(client_, ToList(offsets).get(), /*async=*/1);
}

}  // namespace stoa::apps::sink
