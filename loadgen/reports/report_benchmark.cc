#include <benchmark/benchmark.h>
#include <grpcpp/channel.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "apps/subprocess.h"
#include "stoa/ads/v1/reports.grpc.pb.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/grpc_client.h"
#include "tests/web/http_client.h"

namespace stoa::loadgen {
namespace {

using test::Must;

constexpr char kProgram[] = STOA_PROGRAM_DIR "/adaggregator";
constexpr int64_t kStart = 1'672'531'200;  // Of 2023.
constexpr int kHours = 365 * 24;
constexpr int kManyCampaigns = 1'000'000;

int64_t CountLines(absl::string_view text) {
  return std::ranges::count(text, '\n');
}

// Campaigns c0, c1 and so on, each with an impression and a click in each hour.
class DataSet {
 public:
  DataSet(int campaigns, int hours) {
    const std::string file = folder_ / "events.csv";
    std::ofstream events(file);
    events << "campaign,time,click\n";
    for (int64_t i = 0; i < int64_t{campaigns} * hours; ++i) {
      events << 'c' << i / hours << ',' << kStart + i % hours * 3600 << ",1\n";
    }
    events.close();
    Run({"import", "--db", db(), "--click-flag-field", "click", file});
  }

  std::string db() const { return folder_ / "db"; }

  // Returns the number of lines that the program prints.
  static int64_t Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), kProgram);
    const apps::Finished run = Must(apps::Subprocess::Run(arguments));
    if (run.exit_code != 0) throw std::runtime_error(run.err);
    return CountLines(run.out);
  }

 private:
  test::TempFolder folder_;
};

const DataSet& Years() {
  static const DataSet data(/*campaigns=*/20, kHours);
  return data;
}

const DataSet& Many() {
  static const DataSet data(kManyCampaigns, /*hours=*/1);
  return data;
}

struct Server {
  explicit Server(const DataSet& data)
      : process(
            Must(apps::Subprocess::Start({kProgram, "serve", "--db", data.db(),
                                          "--http-port=0", "--grpc-port=0"}))),
        addresses(Must(process.WaitUntilReady())) {}
  ~Server() {
    process.Signal(SIGTERM);
    process.Wait().IgnoreError();
  }

  apps::Subprocess process;
  apps::Subprocess::Addresses addresses;
};

// Reports the median of `rounds` calls, each of which must return `expected`.
void Time(benchmark::State& state, int rounds, int64_t expected,
          absl::FunctionRef<int64_t()> call) {
  while (state.KeepRunning()) {
    std::vector<absl::Duration> times;
    for (int round = 0; round < rounds; ++round) {
      const absl::Time start = absl::Now();
      if (call() != expected) return state.SkipWithError("a wrong answer");
      times.push_back(absl::Now() - start);
    }
    std::ranges::sort(times);
    state.SetIterationTime(absl::ToDoubleSeconds(times[rounds / 2]));
    state.counters["longest_ms"] = absl::ToDoubleMilliseconds(times.back());
  }
}

void Once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

void StartOnly(benchmark::State& state) {
  Time(state, 41, 1, [] { return DataSet::Run({"--version"}); });
}
BENCHMARK(StartOnly)->Apply(Once);

void YearByCommand(benchmark::State& state, bool served) {
  const DataSet& data = Years();
  std::optional<Server> server;
  if (served) server.emplace(data);
  Time(state, 41, 1 + kHours, [&data] {
    return DataSet::Run({"report", "--db", data.db(), "--campaign=c7",
                         "--time-zone=Europe/Berlin", "--format=csv"});
  });
}
BENCHMARK_CAPTURE(YearByCommand, folder, false)->Apply(Once);
BENCHMARK_CAPTURE(YearByCommand, beside_serve, true)->Apply(Once);

void Get(benchmark::State& state, const DataSet& (*data)(), int rounds,
         const std::string& path, char counted, int64_t expected) {
  const Server server(data());
  test::HttpClient client(server.addresses.at("http"));
  Time(state, rounds, expected,
       [&] { return std::ranges::count(client.Get(path).body, counted); });
}
BENCHMARK_CAPTURE(Get, year_as_csv, Years, 101,
                  "/api/report?campaign=c7&time_zone=Europe/Berlin&format=csv",
                  '\n', 1 + kHours)
    ->Apply(Once);
BENCHMARK_CAPTURE(Get, year_as_json, Years, 101,
                  "/api/report?campaign=c7&time_zone=Europe/Berlin", '\n',
                  2 + kHours)
    ->Apply(Once);

void YearByGrpc(benchmark::State& state) {
  const Server server(Years());
  const auto stub = ads::v1::Reports::NewStub(
      test::GrpcClient(server.addresses.at("grpc")).channel());
  ads::v1::GetReportRequest request;
  request.set_campaign("c7");
  request.set_time_zone("Europe/Berlin");
  Time(state, 101, kHours, [&] {
    grpc::ClientContext context;
    const auto stream = stub->GetReport(&context, request);
    int64_t rows = 0;
    for (ads::v1::GetReportReply reply; stream->Read(&reply);) {
      rows += reply.rows_size();
    }
    return stream->Finish().ok() ? rows : 0;
  });
}
BENCHMARK(YearByGrpc)->Apply(Once);

BENCHMARK_CAPTURE(Get, search_a_million, Many, 101, "/api/campaigns?prefix=C77",
                  ',', 20 - 1)
    ->Apply(Once);
BENCHMARK_CAPTURE(Get, top_of_a_million, Many, 3,
                  "/api/report?top=10&format=csv", '\n', 1 + 10)
    ->Apply(Once);

}  // namespace
}  // namespace stoa::loadgen
