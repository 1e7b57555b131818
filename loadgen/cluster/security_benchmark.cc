#include <benchmark/benchmark.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "loadgen/cluster/rig.h"
#include "stoa/accounts.h"
#include "tests/support/certificates.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

using Words = std::vector<std::string>;

constexpr int kRounds = 5;
constexpr char kLoadgen[] = STOA_PROGRAM_DIR "/loadgen";
constexpr char kPassword[] = "for one benchmark";

double Rate(const Words& workload, const Words& target,
            const apps::SubprocessOptions& options = {}) {
  Words command = {kLoadgen, "run"};
  command.insert(command.end(), workload.begin(), workload.end());
  command.insert(command.end(), target.begin(), target.end());
  command.insert(command.end(), {"--records", "100000", "--seconds", "0.7",
                                 "--warm-up", "0.2", "--json"});
  const apps::Finished run =
      test::Must(apps::Subprocess::Run(command, options));
  if (run.exit_code != 0) Require(absl::UnknownError(run.err));
  return nlohmann::json::parse(run.out).at("throughput");
}

// The share of loadgen's rate that TLS and a login cost: the median of rounds
// that alternate between two servers. The user's rights are on a namespace, so
// each call is checked.
void Security(benchmark::State& state, const Words& workload) {
  const test::TempFolder folder;
  const test::Authority authority;
  const TlsFiles tls = authority.Issue("server");
  const test::ServerProcess plain(folder / "plain");
  const test::ServerProcess secure(
      folder / "secure",
      {"--tls-certificate", tls.certificate, "--tls-key", tls.key});
  const Accounts accounts(test::Must(Open(folder / "secure")));
  Require(accounts.AddUser("load", kPassword));
  Require(accounts.Grant("load", Rights::kAll, "@default"));
  test::RunStoa({"logins", "on", folder / "secure"});

  while (state.KeepRunning()) {
    std::vector<double> costs;
    double plain_rate = 0;
    for (int round = 0; round < kRounds; ++round) {
      plain_rate = Rate(workload, {"--db", plain.address()});
      const double secure_rate = Rate(
          workload,
          {"--db", secure.address(), "--db-ca", tls.ca, "--db-user", "load"},
          {.environment = {{"LOADGEN_DB_PASSWORD", kPassword}}});
      costs.push_back(100 * (1 - secure_rate / plain_rate));
    }
    std::ranges::sort(costs);
    state.counters = {{"plain_rate", plain_rate},
                      {"cost_percent", costs[kRounds / 2]},
                      {"least", costs.front()},
                      {"most", costs.back()}};
  }
}
BENCHMARK_CAPTURE(Security, get, {"get"})->Iterations(1);
BENCHMARK_CAPTURE(Security, put, {"put"})->Iterations(1);
BENCHMARK_CAPTURE(Security, get_one_caller, {"get", "--threads", "1"})
    ->Iterations(1);
BENCHMARK_CAPTURE(Security, ycsb_a, {"ycsb-a"})->Iterations(1);
BENCHMARK_CAPTURE(Security, short_scan, {"short-scan", "--threads", "4"})
    ->Iterations(1);
BENCHMARK_CAPTURE(Security, full_scan, {"full-scan"})->Iterations(1);

}  // namespace
}  // namespace stoa::loadgen
