#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <map>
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

  // One for all of the tests of a program.
  static RealKafka& Shared();

  const std::string& brokers() const { return brokers_; }

  void CreateTopic(const std::string& topic, int partitions,
                   const char* cleanup_policy = "delete");
  void GrowTopic(const std::string& topic, int partitions);
  void DeleteTopic(const std::string& topic);
  // Removes the records of partition 0 below `offset`, as retention does.
  void Truncate(const std::string& topic, int64_t offset);
  // Spreads the values over the partitions. An empty one is sent as null. Calls
  // take turns with the codecs.
  void Send(const std::string& topic, const std::vector<std::string>& values,
            Transaction transaction = Transaction::kNone);

  // The file that holds the first records of partition 0.
  std::string LogFile(const std::string& topic) const;
  // What tools that show lag see for partition 0; negative if nothing.
  int64_t CommittedOffset(const std::string& group,
                          const std::string& topic) const;
  // Their ids.
  std::vector<std::string> Members(const std::string& group) const;

 private:
  using Client = std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)>;

  RealKafka();

  Client NewClient(
      rd_kafka_type_t type,
      const std::map<std::string, std::string>& settings = {}) const;
  void AwaitPartitions(const std::string& topic, int from, int to) const;
  void Administer(absl::FunctionRef<void(rd_kafka_t*, rd_kafka_queue_t*)> ask);

  TempFolder folder_;
  PeerServer server_;
  std::string brokers_;
  int sends_ = 0;
};

}  // namespace stoa::test
