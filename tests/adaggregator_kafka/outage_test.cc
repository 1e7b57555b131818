#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <csignal>

#include "absl/strings/match.h"
#include "adaggregator/store/tables.h"
#include "apps/sink/progress.h"
#include "tests/adaggregator/counts.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

// librdkafka's own cluster on loopback, whose brokers can fail one by one.
// Broker 1 leads the group, and broker 2 the only partition.
class OutageTest : public testing::Test {
 protected:
  OutageTest() {
    rd_kafka_mock_topic_create(cluster_, "ads", 1, 1);
    rd_kafka_mock_partition_set_leader(cluster_, "ads", 0, 2);
    rd_kafka_mock_coordinator_set(cluster_, "group", "ads", 1);
  }
  ~OutageTest() override {
    rd_kafka_mock_cluster_destroy(cluster_);
    rd_kafka_destroy(host_);
  }

  apps::Subprocess Start() const {
    return StartAds({"consume", "--db", db_, "--brokers",
                     rd_kafka_mock_cluster_bootstraps(cluster_), "--topic",
                     "ads", "--group", "ads"});
  }

  apps::sink::Progress Progress() const {
    return Must(apps::sink::ReadProgress(tables_));
  }

  rd_kafka_t* host_ = rd_kafka_new(RD_KAFKA_PRODUCER, nullptr, nullptr, 0);
  rd_kafka_mock_cluster_t* cluster_ = rd_kafka_mock_cluster_new(host_, 2);
  TempFolder folder_;
  const std::string db_ = folder_ / "db";
  const ads::Tables tables_ =
      Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
};

TEST_F(OutageTest, AnIdlePartitionIsSeenOnlyWhileItsLeaderAnswers) {
  apps::Subprocess consumer = Start();
  ASSERT_TRUE(Eventually([&] { return !Progress().sources.empty(); }));
  const auto seen = [this] { return Progress().sources.at(0).seen; };
  const absl::Time first = seen();
  ASSERT_TRUE(Eventually([&] { return seen() > first; })) << consumer.err();
  rd_kafka_mock_broker_set_down(cluster_, 2);
  const absl::Time down = absl::Now();
  const size_t logged = consumer.err().size();
  ASSERT_TRUE(Eventually([&] {
    return absl::StrContains(consumer.err().substr(logged),
                             "where the partitions end");
  })) << consumer.err();
  consumer.Signal(SIGTERM);
  STOA_ASSERT_OK(consumer.Wait());
  EXPECT_LE(seen(), down);
}

TEST_F(OutageTest, APartitionThatWasNeverReachedIsAGap) {
  rd_kafka_mock_partition_set_leader(cluster_, "ads", 0, -1);
  const apps::Subprocess consumer = Start();
  ASSERT_TRUE(Eventually([&] { return !Progress().Gaps().empty(); }))
      << consumer.err();
  EXPECT_THAT(RunAds({"report", "--db", db_}).err,
              testing::HasSubstr("no broker has answered for topic ads"));
  rd_kafka_mock_partition_set_leader(cluster_, "ads", 0, 2);
  EXPECT_TRUE(Eventually([&] { return Progress().Gaps().empty(); }))
      << consumer.err();
}

}  // namespace
}  // namespace stoa::test
