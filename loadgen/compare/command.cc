#include "loadgen/compare/command.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "loadgen/compare/comparison.h"

namespace stoa::loadgen {
namespace {

struct Options {
  Peer (*peer)() = HBase;
  std::vector<std::string> only;
  std::optional<double> warm_up_seconds;
  Terms terms;
  bool json = false;
};

absl::Status KeepOnly(const std::vector<std::string>& wanted, Peer& peer) {
  std::vector<absl::string_view> known;
  std::vector<Contest> kept;
  for (const Contest& contest : peer.contests) {
    known.push_back(contest.workload);
    if (std::ranges::count(wanted, contest.workload) > 0) {
      kept.push_back(contest);
    }
  }
  for (const std::string& name : wanted) {
    if (std::ranges::count(known, name) > 0) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("'", name, "' is not compared with ", peer.name,
                     "; there are ", absl::StrJoin(known, ", ")));
  }
  peer.contests = kept;
  return absl::OkStatus();
}

absl::Status Run(const Options& options) {
  apps::CatchStopSignals();
  Peer peer = options.peer();
  if (!options.only.empty()) STOA_RETURN_IF_ERROR(KeepOnly(options.only, peer));
  peer.warm_up_seconds = options.warm_up_seconds.value_or(peer.warm_up_seconds);
  STOA_ASSIGN_OR_RETURN(const auto results, Compare(peer, options.terms));
  return apps::Print(options.json ? FormatJson(peer.name, results)
                                  : FormatText(peer.name, results));
}

}  // namespace

void AddCompareCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "compare", "Starts Stoa and a peer, and measures them side by side");
  auto& options = command.Own<Options>();
  Terms& terms = options.terms;
  command.Choice("--peer", options.peer,
                 {{"hbase", HBase}, {"rocksdb", RocksDb}},
                 "What to compare with");
  command.Option("--only", options.only, "Just this workload; may be repeated")
      .ValueName("WORKLOAD");
  command.Option("--records", terms.records, "The rows of the largest table")
      .Range(1, 1e12);
  command.Option("--rounds", terms.rounds, "For each side and workload")
      .Range(1, 1000);
  command.Option("--seconds", terms.seconds, "The length of a round")
      .Range(0.01, 600);
  command
      .Option("--warm-up", options.warm_up_seconds,
              "Seconds in all for the peer's JIT compiler (HBase: 60)")
      .Range(0, 3600);
  command.Option("--memory", terms.memory, "For each side").ValueName("SIZE");
  command.Option("--folder", terms.folder, "Where the data goes meanwhile")
      .ValueName("DIR");
  command.Option("--seed", terms.seed, "Decides the operations");
  command.Flag("--json", options.json, "Print the results as JSON");
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::loadgen
