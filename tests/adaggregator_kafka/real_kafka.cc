#include "tests/adaggregator_kafka/real_kafka.h"

#include <gtest/gtest.h>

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

RealKafka::Client RealKafka::NewProducer(bool transactional) const {
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  const auto set = [config](const char* name, const char* value) {
    EXPECT_EQ(rd_kafka_conf_set(config, name, value, nullptr, 0),
              RD_KAFKA_CONF_OK);
  };
  set("bootstrap.servers", brokers_.c_str());
  set("compression.type", "lz4");
  set("sticky.partitioning.linger.ms", "0");
  set("queue.buffering.max.messages", "10000000");
  // One request at a time keeps the order through retries.
  set("max.in.flight", "1");
  if (transactional) set("transactional.id", "test");
  rd_kafka_conf_set_dr_msg_cb(
      config, [](rd_kafka_t*, const rd_kafka_message_t* message, void*) {
        EXPECT_EQ(message->err, RD_KAFKA_RESP_ERR_NO_ERROR);
      });
  return {rd_kafka_new(RD_KAFKA_PRODUCER, config, nullptr, 0),
          rd_kafka_destroy};
}

void RealKafka::Administer(
    absl::FunctionRef<void(rd_kafka_t*, rd_kafka_queue_t*)> ask) {
  const Client client = NewProducer(/*transactional=*/false);
  rd_kafka_queue_t* answers = rd_kafka_queue_new(client.get());
  ask(client.get(), answers);
  rd_kafka_event_t* answer = rd_kafka_queue_poll(answers, kTimeoutMs);
  const rd_kafka_resp_err_t error =
      answer ? rd_kafka_event_error(answer) : RD_KAFKA_RESP_ERR__TIMED_OUT;
  rd_kafka_event_destroy(answer);
  rd_kafka_queue_destroy(answers);
  Check(error);
}

void RealKafka::CreateTopic(const std::string& topic, int partitions) {
  Administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
    rd_kafka_NewTopic_t* request =
        rd_kafka_NewTopic_new(topic.c_str(), partitions, 1, nullptr, 0);
    rd_kafka_CreateTopics(client, &request, 1, nullptr, answers);
    rd_kafka_NewTopic_destroy(request);
  });
  // The controller answers before the broker serves the partitions.
  const Client client = NewProducer(/*transactional=*/false);
  for (int partition = 0; partition < partitions; ++partition) {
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
  const Client owner = NewProducer(transaction != Transaction::kNone);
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
                               value.size(), nullptr, 0, nullptr),
              0);
  }
  Check(rd_kafka_flush(client, kTimeoutMs));
  if (transaction == Transaction::kCommitted) {
    Check(rd_kafka_commit_transaction(client, kTimeoutMs));
  } else if (transaction == Transaction::kAborted) {
    Check(rd_kafka_abort_transaction(client, kTimeoutMs));
  }
}

}  // namespace stoa::test
