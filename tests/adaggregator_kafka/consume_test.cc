#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "absl/strings/match.h"
#include "adaggregator/store/tables.h"
#include "tests/adaggregator/counts.h"
#include "tests/adaggregator_kafka/real_kafka.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

class ConsumeTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { kafka = std::make_unique<RealKafka>(); }
  static void TearDownTestSuite() { kafka.reset(); }

  std::vector<std::string> Command() const {
    return Join(
        {"consume", "--db", db_, "--brokers", kafka->brokers(), "--topic",
         topic_, "--kafka-option", "session.timeout.ms=2000"},
        mapping_);
  }

  // Returns once it has opened the database and been given its partitions.
  apps::Subprocess Start(const std::vector<std::string>& more = {}) const {
    apps::Subprocess consumer =
        StartAds(Join(Join(Command(), {"--log-level=info"}), more));
    EXPECT_TRUE(Eventually([&] {
      return !consumer.running() ||
             absl::StrContains(consumer.err(), " partitions\n");
    }));
    EXPECT_TRUE(consumer.running()) << consumer.err();
    return consumer;
  }

  // What it prints, on either output.
  std::string CatchUp(int exit_code,
                      const std::vector<std::string>& more = {}) {
    const apps::Finished run =
        RunAds(Join(Join(Command(), {"--until-caught-up"}), more));
    EXPECT_EQ(run.exit_code, exit_code) << run.err;
    return run.out + run.err;
  }

  static void Kill(apps::Subprocess& consumer) {
    consumer.Signal(SIGKILL);
    const apps::Finished killed = Must(consumer.Wait());
    EXPECT_EQ(killed.exit_code, 128 + SIGKILL) << killed.err;
  }

  bool EventuallyExact() const {
    return Eventually([&] { return ReportedCounts(db_) == events_.counts(); });
  }

  void CreateAgain() {
    kafka->DeleteTopic(topic_);
    kafka->CreateTopic(topic_, 1);
  }

  static inline std::unique_ptr<RealKafka> kafka;
  TempFolder folder_;
  const std::string db_ = folder_ / "db";
  const std::string topic_ =
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::vector<std::string> mapping_;
  EventMaker events_{20};
};

// Each consumer owns the folder, so the database is killed along with it.
TEST_F(ConsumeTest, CountsThePlistaLogExactlyThroughKills) {
  const PlistaLog plista;
  if (plista.lines.empty()) GTEST_SKIP() << plista.path << " is absent";
  mapping_ = plista.mapping;
  kafka->CreateTopic(topic_, 3);
  const auto send = [&](int from, int to) {
    kafka->Send(topic_,
                {plista.lines.begin() + from, plista.lines.begin() + to});
  };
  for (const int from : {0, 400}) {
    apps::Subprocess consumer = Start();
    const Counts before = ReportedCounts(db_);
    send(from, from + 200);
    ASSERT_TRUE(Eventually([&] { return ReportedCounts(db_) != before; }));
    send(from + 200, from + 400);
    Kill(consumer);
  }
  send(800, static_cast<int>(plista.lines.size()));
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), plista.Count());
}

// The test owns the folder, and kills as soon as a batch starts to land.
TEST_F(ConsumeTest, CountsExactlyThroughKillsInTheMiddleOfBatches) {
  EventMaker events(5000);
  kafka->CreateTopic(topic_, 4);
  const auto tables =
      Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
  const auto total = [&tables] {
    return Must(tables.hours.Aggregate(AggregateKind::kCounters,
                                       {.columns = {{ads::kCountFamily}}}))
        .sum;
  };
  for (int round = 0; round < 3; ++round) {
    kafka->Send(topic_, events.Make(40'000));
    const absl::int128 before = total();
    apps::Subprocess consumer = Start();
    ASSERT_TRUE(Eventually([&] { return total() > before; }));
    Kill(consumer);
  }
  CatchUp(0);
  EXPECT_TRUE(ReportedCounts(db_) == events.counts());
  EXPECT_THAT(CatchUp(0, {"--group", "another"}), HasSubstr("counted 0 "));
}

TEST_F(ConsumeTest, RivalsAndAPausedOwnerCountEachEventOnce) {
  kafka->CreateTopic(topic_, 2);
  const auto owner = Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
  apps::Subprocess paused = Start();
  apps::Subprocess partner = Start();
  apps::Subprocess rival = Start({"--group", "rival"});
  kafka->Send(topic_, events_.Make(5000));
  paused.Signal(SIGSTOP);
  kafka->Send(topic_, events_.Make(5000));
  EXPECT_TRUE(EventuallyExact());
  paused.Signal(SIGCONT);
  kafka->Send(topic_, events_.Make(5000));
  EXPECT_TRUE(EventuallyExact());
  for (apps::Subprocess* consumer : {&paused, &partner, &rival}) {
    consumer->Signal(SIGTERM);
    const apps::Finished stopped = Must(consumer->Wait());
    EXPECT_EQ(stopped.exit_code, 0) << stopped.err;
  }
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, SetsAsideWhatDoesNotCountAndEndsAfterAbortedRecords) {
  kafka->CreateTopic(topic_, 1);
  kafka->Send(topic_, {"", R"({"type":"view"})", R"({"type":{}})"});
  kafka->Send(topic_, events_.Make(10), RealKafka::Transaction::kCommitted);
  kafka->Send(topic_, EventMaker(3).Make(10), RealKafka::Transaction::kAborted);
  EXPECT_THAT(CatchUp(0),
              HasSubstr("ignored 2 ((null)=1 view=1), rejected 1\n"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_THAT(RunAds({"rejects", "--db", db_}).out,
              HasSubstr("partition 0 offset 2: field 'type' is an object"));
  kafka->Send(topic_, events_.Make(10));
  EXPECT_THAT(CatchUp(0), HasSubstr("counted 10 "));
}

TEST_F(ConsumeTest, StopsAtOffsetsThatWereRemovedUncounted) {
  kafka->CreateTopic(topic_, 1);
  kafka->Send(topic_, events_.Make(10));
  CatchUp(0);
  kafka->Send(topic_, EventMaker(3).Make(5));
  kafka->Send(topic_, events_.Make(10));
  kafka->Truncate(topic_, 15);
  EXPECT_THAT(CatchUp(1),
              HasSubstr("partition 0: offsets 10 to 14 were removed"));
  CatchUp(1, {"--as-new"});
  CatchUp(0, {"--skip-lost"});
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_THAT(RunAds({"report", "--db", db_}).err, HasSubstr("lost 5 offsets"));
}

TEST_F(ConsumeTest, StopsAtATopicThatWasCreatedAgain) {
  kafka->CreateTopic(topic_, 1);
  kafka->Send(topic_, events_.Make(100));
  CatchUp(0);
  CreateAgain();
  kafka->Send(topic_, events_.Make(40));
  EXPECT_THAT(CatchUp(1), HasSubstr("up to offset 100, but now ends at 40"));
  kafka->Send(topic_, events_.Make(200));
  EXPECT_THAT(CatchUp(1), HasSubstr("offset 99 no longer holds the record"));
  CatchUp(1, {"--skip-lost"});
  EXPECT_THAT(CatchUp(0, {"--as-new"}), HasSubstr("counted 240 "));
  EXPECT_THAT(CatchUp(0, {"--as-new"}), HasSubstr("counted 0 "));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

// The pause is shorter than the session, so no rebalance gives it away.
TEST_F(ConsumeTest, StopsAtATopicThatIsCreatedAgainWhileItRuns) {
  kafka->CreateTopic(topic_, 1);
  kafka->Send(topic_, events_.Make(100));
  apps::Subprocess consumer =
      Start({"--kafka-option", "session.timeout.ms=200000"});
  ASSERT_TRUE(EventuallyExact());
  consumer.Signal(SIGSTOP);
  CreateAgain();
  kafka->Send(topic_, events_.Make(300));
  consumer.Signal(SIGCONT);
  const apps::Finished stopped = Must(consumer.Wait());
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_THAT(stopped.err, HasSubstr("created again"));
  CatchUp(0, {"--as-new"});
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, ReadsPastMoreRejectsThanABatchHolds) {
  kafka->CreateTopic(topic_, 1);
  kafka->Send(topic_, std::vector<std::string>(10'001, "oops"));
  EXPECT_THAT(CatchUp(1), HasSubstr("nothing could be counted"));
  kafka->Send(topic_, events_.Make(50));
  EXPECT_THAT(CatchUp(0), HasSubstr("rejected 10001"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, AMistypedOptionFailsAndCostsNothing) {
  EXPECT_THAT(CatchUp(1), HasSubstr("Kafka has no topic"));
  kafka->CreateTopic(topic_, 2);
  kafka->Send(topic_, events_.Make(50));
  EXPECT_THAT(CatchUp(1, {"--time-field", "when"}),
              HasSubstr("nothing could be counted"));
  EXPECT_THAT(CatchUp(1, {"--kafka-option", "auto.offset.reset=latest"}),
              HasSubstr("auto.offset.reset must be 'error'"));
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

}  // namespace
}  // namespace stoa::test
