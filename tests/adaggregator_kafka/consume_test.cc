#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/match.h"
#include "adaggregator/store/tables.h"
#include "apps/sink/progress.h"
#include "tests/adaggregator/counts.h"
#include "tests/adaggregator_kafka/real_kafka.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;

class ConsumeTest : public testing::Test {
 protected:
  std::vector<std::string> Command() const {
    return Join(
        {"consume", "--db", db_, "--brokers", kafka_.brokers(), "--topic",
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

  void Resume() const {
    const apps::Finished run =
        RunAds({"resume", "--db", db_, "--topic", topic_});
    EXPECT_EQ(run.exit_code, 0) << run.err;
  }

  ads::Tables Tables() const {
    return Must(ads::Tables::Open({{db_}}, apps::Access::kRead));
  }
  apps::sink::Progress Progress() const {
    return Must(apps::sink::ReadProgress(Tables()));
  }

  static bool Logs(const apps::Subprocess& consumer, absl::string_view text) {
    return Eventually([&] { return absl::StrContains(consumer.err(), text); });
  }

  void CreateAgain() {
    kafka_.DeleteTopic(topic_);
    kafka_.CreateTopic(topic_, 1);
  }

  RealKafka& kafka_ = RealKafka::Shared();
  TempFolder folder_;
  const std::string db_ = folder_ / "db";
  std::string topic_ =
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::vector<std::string> mapping_;
  EventMaker events_{20};
};

// Each consumer owns the folder, so the database is killed along with it.
TEST_F(ConsumeTest, CountsThePlistaLogExactlyThroughKills) {
  const PlistaLog plista;
  if (plista.lines.empty()) GTEST_SKIP() << plista.path << " is absent";
  mapping_ = plista.mapping;
  kafka_.CreateTopic(topic_, 3);
  const auto send = [&](int from, int to) {
    kafka_.Send(topic_,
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
  kafka_.CreateTopic(topic_, 4);
  const auto tables =
      Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
  const auto total = [&tables] {
    return Must(tables.hours.Aggregate(AggregateKind::kCounters,
                                       {.columns = {{ads::kCountFamily}}}))
        .sum;
  };
  for (int round = 0; round < 3; ++round) {
    kafka_.Send(topic_, events.Make(40'000));
    const absl::int128 before = total();
    apps::Subprocess consumer = Start();
    ASSERT_TRUE(Eventually([&] { return total() > before; }));
    Kill(consumer);
  }
  CatchUp(0);
  EXPECT_TRUE(ReportedCounts(db_) == events.counts());
  EXPECT_EQ(Progress().totals.counted, 120'000);
  EXPECT_THAT(CatchUp(0, {"--group", "another"}), HasSubstr("counted 0 "));
}

TEST_F(ConsumeTest, RivalsAndAPausedOwnerCountEachEventOnce) {
  kafka_.CreateTopic(topic_, 2);
  const auto owner =
      Must(ads::Tables::Open({{db_}}, apps::Access::kLongRunning));
  apps::Subprocess paused = Start();
  apps::Subprocess partner = Start();
  apps::Subprocess rival = Start({"--group", "rival"});
  kafka_.Send(topic_, events_.Make(5000));
  paused.Signal(SIGSTOP);
  kafka_.Send(topic_, events_.Make(5000));
  EXPECT_TRUE(EventuallyExact());
  paused.Signal(SIGCONT);
  kafka_.Send(topic_, events_.Make(5000));
  EXPECT_TRUE(EventuallyExact());
  for (apps::Subprocess* consumer : {&paused, &partner, &rival}) {
    consumer->Signal(SIGTERM);
    const apps::Finished stopped = Must(consumer->Wait());
    EXPECT_EQ(stopped.exit_code, 0) << stopped.err;
  }
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  CatchUp(0);
  EXPECT_EQ(Progress().totals.counted, 15'000);
}

TEST_F(ConsumeTest, SetsAsideWhatDoesNotCountAndEndsAfterAbortedRecords) {
  kafka_.CreateTopic(topic_, 1);
  kafka_.Send(topic_, {"", R"({"type":"view"})", R"({"type":{}})"});
  kafka_.Send(topic_, events_.Make(10), RealKafka::Transaction::kCommitted);
  kafka_.Send(topic_, EventMaker(3).Make(10), RealKafka::Transaction::kAborted);
  EXPECT_THAT(CatchUp(0, {"--group", topic_}),
              HasSubstr("ignored 2 ((null)=1 view=1), rejected 1\n"));
  EXPECT_EQ(kafka_.CommittedOffset(topic_, topic_), 25);  // With two markers.
  EXPECT_EQ(Progress().lag(), 0);
  EXPECT_EQ(Progress().totals.consumed(), 13);
  EXPECT_THAT(Progress().Gaps(), testing::IsEmpty());
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
  EXPECT_THAT(RunAds({"rejects", "--db", db_}).out,
              HasSubstr("partition 0 offset 2: field 'type' is an object"));
  kafka_.Send(topic_, events_.Make(10));
  EXPECT_THAT(CatchUp(0), HasSubstr("counted 10 "));
}

TEST_F(ConsumeTest, LostOffsetsStopOnePartitionUntilTheUserGoesOn) {
  const std::string other = topic_ + "-other";
  kafka_.CreateTopic(topic_, 1);
  kafka_.CreateTopic(other, 1);
  kafka_.Send(topic_, events_.Make(10));
  CatchUp(0);
  kafka_.Send(topic_, EventMaker(3).Make(5));
  kafka_.Truncate(topic_, 15);
  const std::string stop =
      "partition 0 is stopped: offsets 10 to 14 were removed from Kafka before "
      "they were counted; to go on without them, run: adaggregator resume "
      "--db " +
      db_ + " --topic " + topic_;
  EXPECT_THAT(CatchUp(1), HasSubstr(stop));
  EXPECT_THAT(Progress().Gaps(), testing::ElementsAre(HasSubstr(stop)));

  apps::Subprocess consumer = Start({"--topic", other});
  kafka_.Send(other, events_.Make(10));
  EXPECT_TRUE(EventuallyExact());
  kafka_.Send(topic_, events_.Make(10));
  EXPECT_EQ(RunAds({"resume", "--db", db_, "--topic", other}).exit_code, 1);
  Resume();
  EXPECT_TRUE(EventuallyExact());
  EXPECT_THAT(RunAds({"report", "--db", db_}).err,
              HasSubstr("lost 5 offsets before they were counted: 10 to 14"));
}

TEST_F(ConsumeTest, StopsAtADamagedBatch) {
  kafka_.CreateTopic(topic_, 1);
  kafka_.Send(topic_, events_.Make(10));
  kafka_.Send(topic_, events_.Make(10));
  const std::string log = kafka_.LogFile(topic_);
  const auto flip = [&log, at = std::filesystem::file_size(log) - 5] {
    std::fstream file(log);
    const int byte = file.seekg(static_cast<int>(at)).get();
    file.seekp(static_cast<int>(at)).put(static_cast<char>(~byte));
  };
  kafka_.Send(topic_, events_.Make(10));
  flip();
  EXPECT_THAT(CatchUp(1), HasSubstr("cannot be read"));
  EXPECT_LT(Progress().totals.counted, 20);
  flip();
  Resume();
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

// A transaction's marker stands in for the gap that compaction leaves.
TEST_F(ConsumeTest, OnlyACompactedTopicMayLoseTheLastRecordThatWasRead) {
  for (const bool compacted : {true, false}) {
    topic_ += "-";
    kafka_.CreateTopic(topic_, 1, compacted ? "compact" : "delete");
    kafka_.Send(topic_, events_.Make(10), RealKafka::Transaction::kCommitted);
    ASSERT_TRUE(Eventually([&] {
      CatchUp(0);
      return std::ranges::count(Progress().sources, 11,
                                &apps::sink::SourceProgress::next) == 1;
    }));
    {
      const ads::Tables tables = Tables();
      const Table& sources = tables.sources;
      const std::string info = tables.InfoFamily();
      for (const auto& row : sources.Scan({.prefix = "kafka/"})) {
        if (row->Int64(info, "next") != 11) continue;
        STOA_ASSERT_OK(
            sources.Increment(std::string(row->key()), info, "anchor", 1));
      }
    }
    kafka_.Send(topic_, events_.Make(10));
    EXPECT_THAT(CatchUp(compacted ? 0 : 1),
                HasSubstr(compacted ? "counted 10 " : "created again"));
  }
}

TEST_F(ConsumeTest, ReadsAddedPartitionsAndStopsAfterAReset) {
  kafka_.CreateTopic(topic_, 1);
  apps::Subprocess consumer = Start({"--no-preaggregate", "--kafka-option",
                                     "topic.metadata.refresh.interval.ms=200"});
  kafka_.GrowTopic(topic_, 3);
  kafka_.Send(topic_, events_.Make(300));
  EXPECT_TRUE(EventuallyExact());
  EXPECT_EQ(RunAds({"reset", "--db", db_, "--yes"}).exit_code, 0);
  kafka_.Send(topic_, events_.Make(10));
  EXPECT_THAT(Must(consumer.Wait()).err, HasSubstr("was reset"));
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, ATopicCanGiveTheTypeOfItsEvents) {
  const std::string clicks = topic_ + "-clicks";
  const std::string event = R"({"campaign":"a","time":1700000000})";
  kafka_.CreateTopic(topic_, 2);
  kafka_.CreateTopic(clicks, 2);
  kafka_.Send(topic_, {event, event, event});
  kafka_.Send(clicks, {event});
  topic_ += "=impression";
  mapping_ = {"--topic", clicks + "=click"};
  EXPECT_THAT(CatchUp(0, {"--dry-run"}),
              HasSubstr("offset 0: click of 'a' at 2023-11-14T22:13:20Z"));
  EXPECT_FALSE(std::filesystem::exists(db_));
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_),
            (Counts{{{"a", "2023-11-14T22:00:00Z"}, {3, 1}}}));
}

TEST_F(ConsumeTest, ATopicInWhichNothingCountsWaitsWhileOthersGoOn) {
  const std::string clicks = topic_ + "-clicks";
  kafka_.CreateTopic(topic_, 1);
  kafka_.CreateTopic(clicks, 1);
  kafka_.Send(topic_, events_.Make(10));
  kafka_.Send(clicks, {R"({"campaign":"a","type":"tap","time":1700000000})"});
  const std::string problem = "topic " + clicks + ": nothing could be counted";
  apps::Subprocess consumer = Start({"--topic", clicks});
  EXPECT_TRUE(Logs(consumer, problem));
  EXPECT_TRUE(EventuallyExact());
  const absl::Time idle_since = absl::Now();
  EXPECT_TRUE(
      Eventually([&] { return Progress().sources.at(0).seen > idle_since; }));
  consumer.Signal(SIGTERM);
  EXPECT_EQ(Must(consumer.Wait()).exit_code, 1);
  EXPECT_THAT(CatchUp(1, {"--topic", clicks}), HasSubstr(problem));
  EXPECT_EQ(Progress().totals.ignored, 0);
  EXPECT_EQ(Progress().lag(), 1);
  EXPECT_THAT(CatchUp(0, {"--topic", clicks + "=click"}),
              HasSubstr("counted 1 (impression=0 click=1)"));
}

TEST_F(ConsumeTest, RefusesOtherOptionsUnlessTold) {
  kafka_.CreateTopic(topic_, 2);
  kafka_.Send(topic_, events_.Make(10));
  CatchUp(0, {"--time-zone", "Asia/Tokyo"});
  kafka_.Send(topic_, events_.Make(1));
  EXPECT_THAT(CatchUp(1),
              testing::ContainsRegex("'Asia/Tokyo'.*'UTC'.*--new-options"));
  CatchUp(1, {"--new-options", "--time-field", "when"});
  EXPECT_THAT(CatchUp(0, {"--new-options"}), HasSubstr("counted 1 "));
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, PassesSettingsOnAndLogsNoSecret) {
  kafka_.CreateTopic(topic_, 1);
  const std::string file = folder_ / "kafka.conf";
  std::ofstream(file)
      << "debug=conf,security\nclient.id=ours\nsasl.password=Hunter2\n";
  EXPECT_THAT(CatchUp(0, {"--kafka-config", file, "--log-level=debug"}),
              testing::AllOf(HasSubstr("client.id = ours"),
                             testing::Not(HasSubstr("Hunter2"))));
}

TEST_F(ConsumeTest, StopsAtATopicThatWasCreatedAgain) {
  kafka_.CreateTopic(topic_, 1);
  kafka_.Send(topic_, events_.Make(100));
  CatchUp(0);
  CreateAgain();
  kafka_.Send(topic_, events_.Make(40));
  EXPECT_THAT(CatchUp(1), HasSubstr("up to offset 100, but now ends at 40"));
  kafka_.Send(topic_, events_.Make(200));
  EXPECT_THAT(CatchUp(1), HasSubstr("offset 99 no longer holds the record"));
  Resume();
  EXPECT_THAT(CatchUp(0), HasSubstr("counted 240 "));
  EXPECT_THAT(CatchUp(0), HasSubstr("counted 0 "));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

// The pause is shorter than the session, so no rebalance gives it away.
TEST_F(ConsumeTest, StopsAtATopicThatIsCreatedAgainWhileItRuns) {
  kafka_.CreateTopic(topic_, 1);
  kafka_.Send(topic_, events_.Make(100));
  apps::Subprocess consumer =
      Start({"--kafka-option", "session.timeout.ms=200000"});
  ASSERT_TRUE(EventuallyExact());
  consumer.Signal(SIGSTOP);
  CreateAgain();
  kafka_.Send(topic_, events_.Make(300));
  consumer.Signal(SIGCONT);
  ASSERT_TRUE(Eventually([&] { return !Progress().Gaps().empty(); }));
  EXPECT_TRUE(Logs(consumer, "created again"));
  EXPECT_EQ(Progress().totals.counted, 100);
  Resume();
  EXPECT_TRUE(EventuallyExact());
}

TEST_F(ConsumeTest, ReadsPastMoreRejectsThanABatchHolds) {
  kafka_.CreateTopic(topic_, 1);
  kafka_.Send(topic_, std::vector<std::string>(10'001, "oops"));
  EXPECT_THAT(CatchUp(1), HasSubstr("nothing could be counted"));
  kafka_.Send(topic_, events_.Make(50));
  EXPECT_THAT(CatchUp(0), HasSubstr("rejected 10001"));
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

TEST_F(ConsumeTest, AMistypedOptionFailsAndCostsNothing) {
  EXPECT_THAT(CatchUp(1), HasSubstr("Kafka has no topic"));
  kafka_.CreateTopic(topic_, 2);
  kafka_.Send(topic_, events_.Make(50));
  EXPECT_THAT(CatchUp(1, {"--time-field", "when"}),
              HasSubstr("nothing could be counted"));
  EXPECT_THAT(CatchUp(1, {"--kafka-option", "auto.offset.reset=latest"}),
              HasSubstr("auto.offset.reset must be 'error'"));
  CatchUp(0);
  kafka_.Send(topic_, events_.Make(50));
  CatchUp(1, {"--time-field", "when"});
  CatchUp(0);
  EXPECT_EQ(ReportedCounts(db_), events_.counts());
}

}  // namespace
}  // namespace stoa::test
