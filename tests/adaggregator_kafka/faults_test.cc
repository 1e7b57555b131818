#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>

#include "adaggregator/store/tables.h"
#include "apps/sink/consume.h"
#include "apps/sink/progress.h"
#include "stoa/metrics.h"
#include "tests/adaggregator/counts.h"
#include "tests/adaggregator_kafka/real_kafka.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/processes/process_cluster.h"
#include "tests/sink/shop.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

TEST(SinkTest, StaysInItsGroupWhileTheDatabaseIsDown) {
  RealKafka& kafka = RealKafka::Shared();
  kafka.CreateTopic("sales", 1);
  kafka.Send("sales", {"north tea 2", "oops", "south tea 5"});
  const TempFolder folder;
  ServerProcess server(folder / "db");
  const apps::sink::Store store =
      Must(apps::sink::EnsureStore(Must(Open(server.address())), ShopSpec()));
  server.Stop(SIGKILL);
  auto consumed = std::async(std::launch::async, [&] {
    return apps::sink::Consume(store, ReadSale,
                               {.brokers = kafka.brokers(),
                                .topics = {"sales"},
                                .group = "shop",
                                .settings = {{"session.timeout.ms", "2000"},
                                             {"max.poll.interval.ms", "2000"}},
                                .until_caught_up = true,
                                .call_timeout = absl::Milliseconds(300)});
  });
  const metrics::Counter retries("stoa_sink_retries_total", "",
                                 {{"table", "sales"}});
  EXPECT_TRUE(Eventually([&] { return retries.value() >= 1; }));
  const std::vector<std::string> members = kafka.Members("shop");
  EXPECT_EQ(members.size(), 1U);
  // Each wait is a second, so these outlast max.poll.interval.ms.
  EXPECT_TRUE(Eventually([&] { return retries.value() >= 4; }));
  EXPECT_EQ(kafka.Members("shop"), members);
  server.Start();
  STOA_ASSERT_OK(consumed.get());
  EXPECT_EQ(SalesIn(store), (Cells{{"all sold:sales", "2"},
                                   {"tea last:shop", "south"},
                                   {"tea sold:north", "2"},
                                   {"tea sold:south", "5"}}));
  EXPECT_EQ(Must(apps::sink::ReadProgress(store)).totals.consumed(), 3);
}

// Three instances on a real cluster. STOA_AD_EVENTS makes it longer.
class FaultsTest : public testing::Test {
 protected:
  static constexpr char kTopic[] = "faults";
  static constexpr int kFaultsPerRound = 4;

  apps::Subprocess StartInstance() const {
    return StartAds({"consume", "--db", cluster_.address(), "--brokers",
                     kafka_.brokers(), "--topic", kTopic, "--group", kTopic,
                     "--kafka-option", "session.timeout.ms=2000"});
  }

  static void Stop(apps::Subprocess& instance, int signal) {
    EXPECT_TRUE(instance.running()) << instance.err();
    instance.Signal(signal);
    const apps::Finished ended = Must(instance.Wait());
    EXPECT_EQ(ended.exit_code, signal == SIGKILL ? 128 + SIGKILL : 0)
        << ended.err;
  }

  int64_t InCells() const {
    return static_cast<int64_t>(
        Must(tables_.hours.Aggregate(AggregateKind::kCounters,
                                     {.columns = {{ads::kCountFamily}}}))
            .sum);
  }

  apps::sink::Totals Totals() const {
    return Must(apps::sink::ReadProgress(tables_)).totals;
  }

  bool HasMembers(size_t count) const {
    return Eventually([&] { return kafka_.Members(kTopic).size() == count; });
  }

  // Returns as the first of them reach their rows, so that what follows hits
  // batches that are half written. The transaction delivers all at once.
  void Feed(int events) {
    std::vector<std::string> records = events_.Make(events);
    records.insert(records.end(), {"oops", R"({"type":"view"})"});
    const int64_t before = InCells();
    kafka_.Send(kTopic, records, RealKafka::Transaction::kCommitted);
    counted_ += events;
    ++feeds_;
    ASSERT_TRUE(Eventually([&] { return InCells() > before; }));
  }

  bool AllIsCounted() const {
    return Eventually(
        [&] { return Totals().consumed() >= counted_ + 2 * feeds_; });
  }

  RealKafka& kafka_ = RealKafka::Shared();
  RealZooKeeper zookeeper_;
  TempFolder folder_;
  ProcessCluster cluster_{{.quorum = zookeeper_.quorum(),
                           .root = folder_ / "root",
                           .masters = 1,
                           .region_servers = 2}};
  const ads::Tables tables_ = Must(ads::Tables::Open(
      cluster_.database(), {{cluster_.address()}}, apps::Access::kWrite));
  EventMaker events_{2000};
  int64_t counted_ = 0;
  int64_t feeds_ = 0;
};

TEST_F(FaultsTest, EveryCellIsExactThroughKillsPausesAndRebalances) {
  const char* wanted = std::getenv("STOA_AD_EVENTS");
  const int events = wanted != nullptr ? std::atoi(wanted) : 120'000;
  const int rounds = std::max(events / 2'000'000, 1);
  const int per_fault = events / (rounds * kFaultsPerRound);
  kafka_.CreateTopic(kTopic, 6);
  STOA_ASSERT_OK(cluster_.admin().Split(tables_.hours.name(), "c_5"));
  std::array instances = {StartInstance(), StartInstance(), StartInstance()};
  int half_written = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto instance = [&](int i) -> auto& {
      return instances[(round + i) % 3];
    };
    ASSERT_TRUE(HasMembers(3));
    Feed(per_fault);
    instance(0).Signal(SIGSTOP);
    // Only after its session has ended can the others count its share.
    Feed(per_fault);
    Stop(instance(1), SIGKILL);
    half_written += InCells() > Totals().counted;
    ASSERT_TRUE(AllIsCounted());
    instance(1) = StartInstance();
    instance(0).Signal(SIGCONT);

    Feed(per_fault);
    Stop(instance(2), SIGTERM);
    instance(2) = StartInstance();

    StoaProcess& server = cluster_.OwnerOf(tables_.hours.name(), "c_1");
    Feed(per_fault);
    server.Stop(SIGKILL);
    server.Start();
    ASSERT_TRUE(AllIsCounted());
  }
  ASSERT_TRUE(HasMembers(3));
  for (apps::Subprocess& instance : instances) Stop(instance, SIGTERM);

  EXPECT_TRUE(ReportedCounts(cluster_.address()) == events_.counts());
  const apps::sink::Totals totals = Totals();
  EXPECT_EQ(totals.counted, counted_);
  EXPECT_EQ(totals.ignored, feeds_);
  EXPECT_EQ(totals.rejected, feeds_);
  EXPECT_EQ(
      std::ssize(Must(apps::sink::ReadRejects(tables_, "", 1000)).rejects),
      feeds_);
  std::cout << counted_ << " events in " << events_.counts().size() << " rows; "
            << half_written << " of " << rounds
            << " kills left rows ahead of the checkpoints\n";
}

}  // namespace
}  // namespace stoa::test
