#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tests/peers/peer_server.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

// A Kafka broker on loopback. A call that fails ends the test.
class RealKafka {
 public:
  enum class Transaction : uint8_t { kNone, kCommitted, kAborted };

  RealKafka();

  const std::string& brokers() const { return brokers_; }

  void CreateTopic(const std::string& topic, int partitions);
  void DeleteTopic(const std::string& topic);
  // Removes the records of partition 0 below `offset`, as retention does.
  void Truncate(const std::string& topic, int64_t offset);
  // Spreads the values over the partitions. An empty one is sent as null.
  void Send(const std::string& topic, const std::vector<std::string>& values,
            Transaction transaction = Transaction::kNone);

 private:
  using Client = std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)>;

  Client NewProducer(bool transactional) const;
  void Administer(absl::FunctionRef<void(rd_kafka_t*, rd_kafka_queue_t*)> ask);

  TempFolder folder_;
  PeerServer server_;
  std::string brokers_;
};

}  // namespace stoa::test
