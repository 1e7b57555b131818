#include <librdkafka/rdkafka.h>

#include <csignal>
#include <map>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "tests/loadgen/program.h"
#include "tests/support/temp_folder.h"

namespace stoa::loadgen {
namespace {

using test::Must;

// Everything that the topic "ads" holds.
std::vector<std::string> ReadTopic(const std::string& brokers) {
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  rd_kafka_conf_set(config, "bootstrap.servers", brokers.c_str(), nullptr, 0);
  rd_kafka_conf_set(config, "enable.partition.eof", "true", nullptr, 0);
  rd_kafka_conf_set(config, "fetch.wait.max.ms", "1", nullptr, 0);
  rd_kafka_t* client = rd_kafka_new(RD_KAFKA_CONSUMER, config, nullptr, 0);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(client, "ads", nullptr);
  const rd_kafka_metadata_t* metadata = nullptr;
  const absl::Cleanup destroy = [&] {
    if (metadata != nullptr) rd_kafka_metadata_destroy(metadata);
    rd_kafka_topic_destroy(topic);
    rd_kafka_destroy(client);
  };
  constexpr int kTimeoutMs = 120'000;
  std::vector<std::string> messages;
  if (rd_kafka_metadata(client, 0, topic, &metadata, kTimeoutMs) != 0)
    return {};
  for (int part = 0; part < metadata->topics->partition_cnt; ++part) {
    rd_kafka_consume_start(topic, part, RD_KAFKA_OFFSET_BEGINNING);
    while (true) {
      const std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>
          message(rd_kafka_consume(topic, part, kTimeoutMs),
                  rd_kafka_message_destroy);
      if (message == nullptr || message->err != 0) break;
      messages.emplace_back(static_cast<char*>(message->payload), message->len);
    }
    rd_kafka_consume_stop(topic, part);
  }
  return messages;
}

std::map<std::string, int> CountTypes(const std::vector<std::string>& events) {
  std::map<std::string, int> counts;
  for (const std::string& event : events) {
    const size_t start = event.find(R"("type":")") + 8;
    ++counts[event.substr(start, event.find('"', start) - start)];
  }
  return counts;
}

apps::Subprocess HostBroker(const std::vector<std::string>& more) {
  std::vector<std::string> command = {kLoadgen,        "run",     "ad-events",
                                      "--mock-broker", "--topic", "ads",
                                      "--json"};
  command.insert(command.end(), more.begin(), more.end());
  return Must(apps::Subprocess::Start(command));
}

// More than the four partitions that the broker would make by itself can hold.
TEST(AdEventsTest, TheBuiltInBrokerKeepsEveryEvent) {
  apps::Subprocess host = HostBroker({"--events", "320000"});
  const auto totals = nlohmann::json::parse(Must(host.ReadLine()));
  const auto events = ReadTopic(Must(host.WaitUntilReady())["kafka"]);
  EXPECT_EQ(events.size(), 320'000);
  EXPECT_EQ(nlohmann::json(CountTypes(events)), totals["types"]);
  host.Signal(SIGTERM);
  EXPECT_EQ(Must(host.Wait()).exit_code, 0);
}

TEST(AdEventsTest, EventsSpreadOverTheCampaignsAndHoursAskedFor) {
  const absl::Time start = absl::Now();
  apps::Subprocess host =
      HostBroker({"--events", "1000", "--campaigns", "3", "--hours", "2"});
  std::set<std::string> campaigns;
  std::set<absl::Time> times;
  for (const auto& text : ReadTopic(Must(host.WaitUntilReady())["kafka"])) {
    const auto event = nlohmann::json::parse(text);
    campaigns.insert(event["campaign"]);
    times.insert(absl::FromUnixMillis(event["time"]));
  }
  ASSERT_EQ(campaigns.size(), 3);
  EXPECT_GE(*times.begin(), start - absl::Hours(2));
  EXPECT_LE(*times.rbegin(), absl::Now());
  EXPECT_GT(*times.rbegin() - *times.begin(), absl::Minutes(110));
}

TEST(AdEventsTest, ASignalEndsAPacedRunWithItsTotals) {
  apps::Subprocess host = HostBroker({"--events", "100000", "--rate", "1"});
  STOA_ASSERT_OK(host.WaitUntilReady());
  host.Signal(SIGINT);
  const apps::Finished finished = Must(host.Wait());
  EXPECT_EQ(finished.exit_code, 0);
  const auto totals = nlohmann::json::parse(finished.out);
  EXPECT_LE(totals["events"], totals["seconds"].get<double>() + 1);
}

TEST(AdEventsTest, RefusesBadArguments) {
  ExpectFailure(RunLoadgen({"run", "ad-events", "--topic", "ads"}),
                "--brokers");
  ExpectFailure(Must(HostBroker({"--events", "100000000"}).Wait()),
                "holds at most");
}

TEST(JvmKafkaTest, TheTopicHoldsTheTotalsThatWerePrinted) {
  const test::TempFolder folder;
  auto kafka =
      Must(apps::Subprocess::Start({kPeers, "run", "kafka", folder.path()}));
  const std::string brokers = Must(kafka.WaitUntilReady(kPeerTimeout))["kafka"];
  const nlohmann::json totals =
      RunForJson({"run", "ad-events", "--brokers", brokers, "--topic", "ads",
                  "--events", "5000"});
  EXPECT_EQ(totals["events"], 5000);
  EXPECT_EQ(nlohmann::json(CountTypes(ReadTopic(brokers))), totals["types"]);
  ExpectFailure(RunLoadgen({"run", "ad-events", "--brokers", brokers, "--topic",
                            "no spaces"}),
                "topic 'no spaces'");
  kafka.Signal(SIGTERM);
  STOA_EXPECT_OK(kafka.Wait());
}

}  // namespace
}  // namespace stoa::loadgen
