#include "loadgen/compare/ad_workloads.h"

#include <algorithm>
#include <future>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "loadgen/compare/ad_rig.h"
#include "loadgen/workload/histogram.h"
#include "stoa/bytes.h"

namespace stoa::loadgen {
namespace {

constexpr int64_t kEventsPerRecord = 5;
constexpr char kLiveDataSet[] = "live";
constexpr absl::Duration kProbePeriod = absl::Milliseconds(10);
constexpr absl::Duration kReadPeriod = absl::Milliseconds(2);
constexpr absl::Duration kSendPeriod = absl::Milliseconds(1);
constexpr absl::Duration kPatience = absl::Seconds(60);

struct Options {
  AdStream stream;
  bool no_preaggregate = false;
  int64_t rate = 100'000;
  double seconds = 20;
  double warm_up_seconds = 10;
  Terms terms;
};

absl::Status RunBacklog(const Options& options) {
  apps::CatchStopSignals();
  AdRig rig;
  STOA_RETURN_IF_ERROR(
      rig.Start(options.terms.folder, options.terms.memory.bytes));
  STOA_RETURN_IF_ERROR(rig.Fill(options.stream));
  std::vector<std::string> more;
  if (options.no_preaggregate) more.emplace_back("--no-preaggregate");
  STOA_ASSIGN_OR_RETURN(const AdRig::Drained drained, rig.Drain(more));
  return apps::Print(absl::StrFormat(
      "%d events at %.0f events/s; the consumer held at most %d MB\n",
      options.stream.events, drained.rate, drained.peak_bytes >> 20));
}

// Amid a stream at a fixed rate, sends probes, each the one event of a campaign
// of its own, and reads their rows until they are there. A probe's time runs
// from when it was due, so a sender that falls behind hides nothing.
class LatencyRun {
 public:
  LatencyRun(AdRig& rig, Table hours, const Options& options)
      : rig_(rig),
        hours_(std::move(hours)),
        options_(options),
        length_(absl::Seconds(options.warm_up_seconds + options.seconds)),
        probes_(length_ / kProbePeriod) {}

  // In microseconds.
  absl::StatusOr<Histogram> Run() {
    auto sent = std::async(std::launch::async, [this] { return Send(); });
    absl::StatusOr<Histogram> latencies = Watch();
    STOA_RETURN_IF_ERROR(sent.get());
    return latencies;
  }

 private:
  static std::string Campaign(int64_t probe) {
    return absl::StrCat("probe-", probe);
  }
  absl::Time DueTime(int64_t probe) const {
    return start_ + probe * kProbePeriod;
  }

  absl::Status Send() {
    AdStream stream = options_.stream;
    stream.events = static_cast<int64_t>(static_cast<double>(options_.rate) *
                                         absl::ToDoubleSeconds(length_)) +
                    1;
    Random random(1);
    std::string event;
    int64_t events = 0;
    for (int64_t probe = 0;
         probe < probes_ && !apps::WaitForStop(kSendPeriod);) {
      const absl::Time now = absl::Now();
      for (; events < stream.events &&
             length_ * events / stream.events < now - start_;
           ++events) {
        stream.Write(events, random, event);
        STOA_RETURN_IF_ERROR(rig_.producer().Send(event));
      }
      for (; probe < probes_ && DueTime(probe) <= now; ++probe) {
        STOA_RETURN_IF_ERROR(rig_.producer().Send(AdEventOf(Campaign(probe))));
      }
    }
    return rig_.producer().Flush();
  }

  absl::StatusOr<Histogram> Watch() const {
    const absl::Time warm = start_ + absl::Seconds(options_.warm_up_seconds);
    const std::string hour = "_" + EncodeInt64(absl::ToUnixSeconds(kAdStart));
    Histogram latencies;
    std::vector<int64_t> awaited;
    for (int64_t next = 0; next < probes_ || !awaited.empty();) {
      if (apps::WaitForStop(kReadPeriod))
        return absl::CancelledError("interrupted");
      while (next < probes_ && DueTime(next) <= absl::Now())
        awaited.push_back(next++);
      std::vector<std::string> keys;
      keys.reserve(awaited.size());
      for (const int64_t probe : awaited)
        keys.push_back(Campaign(probe) + hour);
      const auto rows = hours_.GetBatch(keys, {.columns = {{"count"}}});
      const absl::Time now = absl::Now();
      std::vector<int64_t> missing;
      for (size_t i = 0; i < rows.size(); ++i) {
        STOA_RETURN_IF_ERROR(rows[i].status());
        const absl::Time due = DueTime(awaited[i]);
        if (now - due > kPatience) {
          return absl::DeadlineExceededError(
              "an event was not counted in a minute");
        }
        if (!rows[i]->has_value()) {
          missing.push_back(awaited[i]);
        } else if (due >= warm) {
          latencies.Add(absl::ToInt64Microseconds(now - due));
        }
      }
      awaited = std::move(missing);
    }
    return latencies;
  }

  AdRig& rig_;
  const Table hours_;
  const Options& options_;
  const absl::Duration length_;
  const int64_t probes_;
  const absl::Time start_ = absl::Now();
};

absl::Status RunLatency(const Options& options) {
  apps::CatchStopSignals();
  AdRig rig;
  STOA_RETURN_IF_ERROR(
      rig.Start(options.terms.folder, options.terms.memory.bytes));
  STOA_RETURN_IF_ERROR(rig.Fill({.events = 1}));  // Makes the topic.
  STOA_ASSIGN_OR_RETURN(const apps::Subprocess consumer,
                        rig.StartConsumer(kLiveDataSet, {}));
  while (!rig.CheckTotal(kLiveDataSet, 1).ok()) {
    if (!consumer.running()) return absl::InternalError(consumer.err());
    if (apps::WaitForStop(kProbePeriod))
      return absl::CancelledError("interrupted");
  }
  STOA_ASSIGN_OR_RETURN(Table hours, rig.database().OpenTable(
                                         absl::StrCat(kLiveDataSet, "_hours")));
  STOA_ASSIGN_OR_RETURN(const Histogram latencies,
                        LatencyRun(rig, std::move(hours), options).Run());
  const auto millis = [&latencies](double percent) {
    return static_cast<double>(latencies.Percentile(percent)) / 1000;
  };
  return apps::Print(absl::StrFormat(
      "%d probes at %d events/s: p50 %.0f ms, p99 %.0f ms, max %.0f ms; the "
      "consumer held at most %d MB\n",
      latencies.count(), options.rate, millis(50), millis(99), millis(100),
      PeakResidentBytes(consumer) >> 20));
}

Options& AddCommonOptions(apps::Command& command) {
  auto& options = command.Own<Options>();
  command.Option("--campaigns", options.stream.campaigns, "How many campaigns")
      .Range(1, 1e9);
  command.Option("--hours", options.stream.hours, "That the events' times span")
      .Range(1, 24 * 365);
  command.Flag("--shuffled", options.stream.shuffled,
               "The times are in no order");
  command.Option("--memory", options.terms.memory, "For the database")
      .ValueName("SIZE");
  command
      .Option("--folder", options.terms.folder, "Where the data goes meanwhile")
      .ValueName("DIR");
  return options;
}

absl::Status StartJavaConsumer(Side& side, const AdRig& rig, const Terms& terms,
                               int64_t events) {
  STOA_RETURN_IF_ERROR(side.MakeFolder(terms.folder));
  STOA_ASSIGN_OR_RETURN(const std::string zookeeper,
                        StartTunedHBase(side, terms.memory.bytes));
  return StartJavaDriver(
      side, "AdCounter.java",
      {"--zookeeper", zookeeper, "--brokers", rig.brokers(), "--topic",
       kAdTopic, "--events", absl::StrCat(events)});
}

}  // namespace

absl::StatusOr<std::vector<Result>> HoldAdCounts(const Peer& peer,
                                                 const Terms& terms) {
  Announce("measuring", "ad-counts");
  const AdStream stream = {.events = kEventsPerRecord * terms.records};
  AdRig rig;
  STOA_RETURN_IF_ERROR(rig.Start(terms.folder, terms.memory.bytes));
  STOA_RETURN_IF_ERROR(rig.Fill(stream));
  Side java;
  STOA_RETURN_IF_ERROR(StartJavaConsumer(java, rig, terms, stream.events));

  Result result = {
      {.name = "ad-counts", .dataset = {.records = stream.events}}};
  const absl::Time warm = absl::Now() + absl::Seconds(peer.warm_up_seconds);
  while (absl::Now() < warm) STOA_RETURN_IF_ERROR(java.Ask({}).status());
  for (int turn = 0; turn < 2 * terms.rounds; ++turn) {
    if (turn % 2 == turn / 2 % 2) {  // Who goes first changes with each round.
      STOA_ASSIGN_OR_RETURN(const AdRig::Drained drained, rig.Drain());
      result.stoa.rates.push_back(drained.rate);
      result.stoa.peak_bytes =
          std::max(result.stoa.peak_bytes, drained.peak_bytes);
    } else {
      STOA_ASSIGN_OR_RETURN(const double rate, java.Ask({}));
      result.peer.rates.push_back(rate);
    }
  }
  return std::vector{result};
}

void AddAdWorkloads(apps::Command& run) {
  apps::Command backlog = run.AddCommand(
      "ad-backlog", "Times adaggregator over a full topic of a real Kafka");
  Options& draining = AddCommonOptions(backlog);
  backlog.Option("--events", draining.stream.events, "How many").Range(1, 1e10);
  backlog.Flag("--no-preaggregate", draining.no_preaggregate,
               "Pass this to adaggregator");
  backlog.OnRun([&draining] { return RunBacklog(draining); });

  apps::Command latency = run.AddCommand(
      "ad-latency",
      "Times events from a real Kafka's producer to their counters");
  Options& live = AddCommonOptions(latency);
  latency.Option("--rate", live.rate, "Events a second").Range(1, 1e7);
  latency.Option("--seconds", live.seconds, "How long to measure")
      .Range(0.1, 3600);
  latency
      .Option("--warm-up", live.warm_up_seconds, "Seconds to run before that")
      .Range(0, 3600);
  latency.OnRun([&live] { return RunLatency(live); });
}

}  // namespace stoa::loadgen
