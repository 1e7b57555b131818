#include "loadgen/events/command.h"

#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "loadgen/events/producer.h"
#include "loadgen/workload/random.h"
#include "loadgen/workload/zipfian.h"

namespace stoa::loadgen {
namespace {

constexpr int kMaxCampaigns = 1'000'000;
// With the longest campaign name, type and time.
constexpr int64_t kMaxEventBytes = 72;

enum Type : uint8_t { kImpression, kClick, kConversion };
constexpr std::array<absl::string_view, 3> kTypeNames = {"impression", "click",
                                                         "conversion"};

struct Options {
  std::string brokers;
  bool mock_broker = false;
  std::string topic;
  int64_t events = 100'000;
  std::optional<double> rate;
  int campaigns = 10;
  int hours = 6;
  uint64_t seed = 1;
  bool json = false;
};

struct Totals {
  int64_t events = 0;
  std::array<int64_t, kTypeNames.size()> by_type = {};
  absl::Duration elapsed;
};

Type ChooseType(Random& random) {
  const int64_t percent = random.Below(100);
  if (percent < 95) return kImpression;
  return percent < 99 ? kClick : kConversion;
}

// A stop signal ends it early, with the totals of what was sent.
absl::StatusOr<Totals> Produce(const Options& options, Producer& producer) {
  const absl::Time start = absl::Now();
  const int64_t span_ms = absl::ToInt64Milliseconds(absl::Hours(options.hours));
  Random random(options.seed);
  Totals totals;
  std::string event;
  for (; totals.events < options.events; ++totals.events) {
    if (options.rate) {
      const absl::Time due =
          start + absl::Seconds(totals.events) / *options.rate;
      if (due > absl::Now()) apps::WaitForStop(due - absl::Now());
    }
    if (apps::StopRequested()) break;
    const int64_t campaign = 1 + ScrambledZipfian(random, options.campaigns);
    const Type type = ChooseType(random);
    const int64_t time_ms =
        span_ms == 0 ? absl::ToUnixMillis(absl::Now())
                     : absl::ToUnixMillis(start) - random.Below(span_ms);
    event.clear();
    absl::StrAppend(&event, R"({"campaign":"campaign-)", campaign,
                    R"(","type":")", kTypeNames[type], R"(","time":)", time_ms,
                    "}");
    STOA_RETURN_IF_ERROR(producer.Send(event));
    ++totals.by_type[type];
  }
  STOA_RETURN_IF_ERROR(producer.Flush());
  totals.elapsed = absl::Now() - start;
  return totals;
}

std::string Format(const Totals& totals, bool as_json) {
  const double seconds = absl::ToDoubleSeconds(totals.elapsed);
  nlohmann::ordered_json json = {{"workload", "ad-events"},
                                 {"events", totals.events},
                                 {"seconds", seconds}};
  std::string text =
      absl::StrFormat("sent %d events in %.1f s:", totals.events, seconds);
  for (size_t type = 0; type < kTypeNames.size(); ++type) {
    json["types"][std::string(kTypeNames[type])] = totals.by_type[type];
    absl::StrAppend(&text, " ", kTypeNames[type], "=", totals.by_type[type]);
  }
  return (as_json ? json.dump() : text) + "\n";
}

absl::Status ProduceAndPrint(const Options& options, Producer& producer) {
  STOA_ASSIGN_OR_RETURN(const Totals totals, Produce(options, producer));
  STOA_RETURN_IF_ERROR(apps::Print(Format(totals, options.json)));
  return apps::FlushOutput();
}

// Without a rate the topic is filled before `ready`, so that a consumer which
// stops once it has caught up sees every event.
absl::Status HostAndProduce(const Options& options) {
  STOA_ASSIGN_OR_RETURN(
      const auto producer,
      Producer::HostBroker(options.topic, options.events, kMaxEventBytes));
  if (!options.rate) STOA_RETURN_IF_ERROR(ProduceAndPrint(options, *producer));
  STOA_RETURN_IF_ERROR(apps::PrintReady({{"kafka", producer->brokers()}}));
  if (options.rate) STOA_RETURN_IF_ERROR(ProduceAndPrint(options, *producer));
  apps::WaitForStop();
  return absl::OkStatus();
}

absl::Status Run(const Options& options) {
  if (options.topic.empty()) {
    return absl::InvalidArgumentError("--topic is empty");
  }
  if (!options.mock_broker && options.brokers.empty()) {
    return absl::InvalidArgumentError("give --brokers LIST or --mock-broker");
  }
  apps::CatchStopSignals();
  if (options.mock_broker) return HostAndProduce(options);
  STOA_ASSIGN_OR_RETURN(const auto producer,
                        Producer::Connect(options.brokers, options.topic));
  return ProduceAndPrint(options, *producer);
}

}  // namespace

void AddAdEventsCommand(apps::Command& run) {
  apps::Command command =
      run.AddCommand("ad-events", "Sends JSON ad events to a Kafka topic");
  auto& options = command.Own<Options>();
  const apps::OptionRules brokers =
      command.Option("--brokers", options.brokers, "Kafka's HOST:PORT,...")
          .ValueName("LIST");
  command
      .Flag("--mock-broker", options.mock_broker,
            "Host librdkafka's built-in broker instead, until signalled")
      .Excludes(brokers);
  command.Option("--topic", options.topic, "Where the events go").Required();
  command.Option("--events", options.events, "How many").Range(0, 1e12);
  command.Option("--rate", options.rate, "Events a second (default: no limit)")
      .Range(0.01, 1e9);
  command.Option("--campaigns", options.campaigns, "How many campaigns")
      .Range(1, kMaxCampaigns);
  command
      .Option("--hours", options.hours,
              "How far back the events' times go; with 0, each is now")
      .Range(0, 24 * 365);
  command.Option("--seed", options.seed, "Decides campaigns and types");
  command.Flag("--json", options.json, "Print the totals as JSON");
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::loadgen
