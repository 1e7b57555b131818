#include "tests/adaggregator_kafka/real_kafka.h"

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

constexpr int kTimeoutMs = 120'000;

void Check(rd_kafka_resp_err_t error) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw std::runtime_error(rd_kafka_err2str(error));
  }
}

void Check(const rd_kafka_error_t* error) { Check(rd_kafka_error_code(error)); }

}  // namespace

RealKafka::RealKafka() : server_("kafka", folder_.path()) {
  server_.Launch();
  brokers_ = server_.AwaitReady().at("kafka");
}

RealKafka& RealKafka::Shared() {
  static RealKafka kafka;
  return kafka;
}

RealKafka::Client RealKafka::NewClient(
    rd_kafka_type_t type,
    const std::map<std::string, std::string>& settings) const {
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  rd_kafka_conf_set(config, "bootstrap.servers", brokers_.c_str(), nullptr, 0);
  for (const auto& [name, value] : settings) {
    EXPECT_EQ(
        rd_kafka_conf_set(config, name.c_str(), value.c_str(), nullptr, 0),
        RD_KAFKA_CONF_OK);
  }
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(
        config, [](rd_kafka_t*, const rd_kafka_message_t* message, void*) {
          EXPECT_EQ(message->err, RD_KAFKA_RESP_ERR_NO_ERROR);
        });
  }
  return {rd_kafka_new(type, config, nullptr, 0), rd_kafka_destroy};
}

void RealKafka::Administer(
    absl::FunctionRef<void(rd_kafka_t*, rd_kafka_queue_t*)> ask) {
  const Client client = NewClient(RD_KAFKA_PRODUCER);
  rd_kafka_queue_t* answers = rd_kafka_queue_new(client.get());
  ask(client.get(), answers);
  rd_kafka_event_t* answer = rd_kafka_queue_poll(answers, kTimeoutMs);
  const rd_kafka_resp_err_t error =
      answer ? rd_kafka_event_error(answer) : RD_KAFKA_RESP_ERR__TIMED_OUT;
  rd_kafka_event_destroy(answer);
  rd_kafka_queue_destroy(answers);
  Check(error);
}

void RealKafka::CreateTopic(const std::string& topic, int partitions,
                            const char* cleanup_policy) {
  Administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
    rd_kafka_NewTopic_t* request =
        rd_kafka_NewTopic_new(topic.c_str(), partitions, 1, nullptr, 0);
    rd_kafka_NewTopic_set_config(request, "cleanup.policy", cleanup_policy);
    rd_kafka_CreateTopics(client, &request, 1, nullptr, answers);
    rd_kafka_NewTopic_destroy(request);
  });
  AwaitPartitions(topic, 0, partitions);
}

void RealKafka::GrowTopic(const std::string& topic, int partitions) {
  Administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
    rd_kafka_NewPartitions_t* request =
        rd_kafka_NewPartitions_new(topic.c_str(), partitions, nullptr, 0);
    rd_kafka_CreatePartitions(client, &request, 1, nullptr, answers);
    rd_kafka_NewPartitions_destroy(request);
  });
  AwaitPartitions(topic, partitions - 1, partitions);
}

// The controller answers before the broker serves the partitions.
void RealKafka::AwaitPartitions(const std::string& topic, int from,
                                int to) const {
  const Client client = NewClient(RD_KAFKA_PRODUCER);
  for (int partition = from; partition < to; ++partition) {
    ASSERT_TRUE(Eventually([&] {
      int64_t start = -1;
      int64_t end = -1;
      rd_kafka_query_watermark_offsets(client.get(), topic.c_str(), partition,
                                       &start, &end, kTimeoutMs);
      return end == 0;
    }));
  }
}

void RealKafka::DeleteTopic(const std::string& topic) {
  Administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
    rd_kafka_DeleteTopic_t* request = rd_kafka_DeleteTopic_new(topic.c_str());
    rd_kafka_DeleteTopics(client, &request, 1, nullptr, answers);
    rd_kafka_DeleteTopic_destroy(request);
  });
}

void RealKafka::Truncate(const std::string& topic, int64_t offset) {
  Administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
    auto* offsets = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(offsets, topic.c_str(), 0)->offset =
        offset;
    rd_kafka_DeleteRecords_t* request = rd_kafka_DeleteRecords_new(offsets);
    rd_kafka_DeleteRecords(client, &request, 1, nullptr, answers);
    rd_kafka_DeleteRecords_destroy(request);
    rd_kafka_topic_partition_list_destroy(offsets);
  });
}

void RealKafka::Send(const std::string& topic,
                     const std::vector<std::string>& values,
                     Transaction transaction) {
  constexpr std::array kCodecs = {"lz4", "none", "zstd", "snappy", "gzip"};
  std::map<std::string, std::string> settings = {
      {"compression.type", kCodecs[sends_++ % kCodecs.size()]},
      {"partitioner", "random"},
      {"sticky.partitioning.linger.ms", "0"},
      {"queue.buffering.max.messages", "10000000"},
      // One request at a time keeps the order through retries.
      {"max.in.flight", "1"}};
  if (transaction != Transaction::kNone) settings["transactional.id"] = "test";
  const Client owner = NewClient(RD_KAFKA_PRODUCER, settings);
  rd_kafka_t* client = owner.get();
  if (transaction != Transaction::kNone) {
    Check(rd_kafka_init_transactions(client, kTimeoutMs));
    Check(rd_kafka_begin_transaction(client));
  }
  const std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)> handle(
      rd_kafka_topic_new(client, topic.c_str(), nullptr),
      rd_kafka_topic_destroy);
  for (const std::string& value : values) {
    char* bytes = value.empty() ? nullptr : const_cast<char*>(value.data());
    ASSERT_EQ(rd_kafka_produce(handle.get(), RD_KAFKA_PARTITION_UA, 0, bytes,
                               value.size(), "key", 3, nullptr),
              0);
  }
  Check(rd_kafka_flush(client, kTimeoutMs));
  if (transaction == Transaction::kCommitted) {
    Check(rd_kafka_commit_transaction(client, kTimeoutMs));
  } else if (transaction == Transaction::kAborted) {
    Check(rd_kafka_abort_transaction(client, kTimeoutMs));
  }
}

std::string RealKafka::LogFile(const std::string& topic) const {
  return folder_ / ("kafka/" + topic + "-0/00000000000000000000.log");
}

int64_t RealKafka::CommittedOffset(const std::string& group,
                                   const std::string& topic) const {
  const Client client = NewClient(RD_KAFKA_CONSUMER, {{"group.id", group}});
  auto* offsets = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(offsets, topic.c_str(), 0);
  Check(rd_kafka_committed(client.get(), offsets, kTimeoutMs));
  const int64_t offset = offsets->elems->offset;
  rd_kafka_topic_partition_list_destroy(offsets);
  return offset;
}

std::vector<std::string> RealKafka::Members(const std::string& group) const {
  const Client client = NewClient(RD_KAFKA_PRODUCER);
  const rd_kafka_group_list* list = nullptr;
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
  // The first group of a new broker makes it load its coordinator.
  EXPECT_TRUE(Eventually([&] {
    error =
        rd_kafka_list_groups(client.get(), group.c_str(), &list, kTimeoutMs);
    return error != RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS &&
           error != RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE;
  }));
  Check(error);
  std::vector<std::string> members;
  for (int i = 0; list->group_cnt > 0 && i < list->groups->member_cnt; ++i) {
    members.emplace_back(list->groups->members[i].member_id);
  }
  rd_kafka_group_list_destroy(list);
  return members;
}

}  // namespace stoa::test
