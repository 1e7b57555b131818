#include "loadgen/run/commands.h"

#include <fstream>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "apps/database.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "loadgen/run/report.h"
#include "loadgen/run/table_store.h"
#include "loadgen/workload/driver.h"
#include "loadgen/workload/measure.h"
#include "stoa/limits.h"

namespace stoa::loadgen {
namespace {

constexpr int kDefaultInFlight = 256;

// The database under test.
struct Target {
  apps::DatabaseOptions db;
  std::optional<apps::ByteSize> memory;
  TableOptions table;

  bool embedded() const { return !absl::StrContains(db.address, "://"); }
};

struct RunOptions {
  Target target;
  Workload workload;
  uint64_t seed = 1;
  bool json = false;

  // These do not apply to `load`.
  double seconds = 10;
  double warm_up_seconds = 2;
  std::optional<int> threads;
  std::optional<int> in_flight;
};

void AddTargetOptions(apps::Command& command, Target& target) {
  target.db.AddTo(command);
  command
      .Option("--memory", target.memory,
              "The memory setting of a database in a folder, such as 512MB")
      .ValueName("SIZE");
  command.Option("--regions", target.table.regions, "How many a new table gets")
      .Range(1, limits::kSplitKeys);
  command.Choice("--durability", target.table.durability,
                 {{"fsync-wal", Durability::kFsyncWal},
                  {"sync-wal", Durability::kSyncWal},
                  {"async-wal", Durability::kAsyncWal},
                  {"skip-wal", Durability::kSkipWal}},
                 "What a write waits for");
}

absl::StatusOr<Database> OpenTarget(const Target& target) {
  if (target.memory && !target.embedded()) {
    return absl::InvalidArgumentError(
        "--memory is for a database in a folder; give a server its own");
  }
  apps::DatabaseOptions db = target.db;
  db.open.memory_bytes = target.memory ? target.memory->bytes : 0;
  return apps::OpenDatabase(db, apps::Access::kWrite);
}

// Unlike getrusage, this leaves out what the process held before exec.
std::optional<int64_t> PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  int64_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kilobytes) return kilobytes << 10;
  }
  return std::nullopt;
}

absl::Status PrintAndJudge(const RunOptions& options, Report report) {
  if (options.target.embedded()) report.peak_memory_bytes = PeakResidentBytes();
  STOA_RETURN_IF_ERROR(
      apps::Print(options.json ? FormatJson(report) : FormatText(report)));
  return report.tally.Verdict();
}

Callers ChooseCallers(const RunOptions& options) {
  const bool blocking = options.threads || options.workload.mix.scans();
  return {options.threads.value_or(1),
          options.in_flight.value_or(blocking ? 0 : kDefaultInFlight)};
}

absl::Status RunWorkload(const RunOptions& options) {
  apps::CatchStopSignals();
  const Workload& workload = options.workload;
  STOA_ASSIGN_OR_RETURN(const Database database, OpenTarget(options.target));
  STOA_ASSIGN_OR_RETURN(
      const auto store,
      TableStore::OpenLoaded(database, workload.dataset, options.target.table));
  const Callers callers = ChooseCallers(options);
  Tally tally;
  if (options.warm_up_seconds > 0) {
    // With the same seed it would cache just what comes next.
    STOA_ASSIGN_OR_RETURN(
        tally, Measure(*store, workload,
                       {callers, options.warm_up_seconds, ~options.seed}));
  }
  if (tally.Verdict().ok()) {
    STOA_ASSIGN_OR_RETURN(
        tally,
        Measure(*store, workload, {callers, options.seconds, options.seed}));
  }
  return PrintAndJudge(options, {workload, tally, callers});
}

absl::Status RunLoad(const RunOptions& options) {
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const Database database, OpenTarget(options.target));
  STOA_ASSIGN_OR_RETURN(const auto store,
                        TableStore::Open(database, options.workload.dataset,
                                         options.target.table));
  STOA_ASSIGN_OR_RETURN(const LoadResult load, store->Load(options.seed));
  return PrintAndJudge(options,
                       {.workload = options.workload,
                        .tally = load.tally,
                        .slowest_second_rows = load.slowest_second_rows});
}

RunOptions& AddRunOptions(apps::Command& command, const Workload& workload) {
  auto& options = command.Own<RunOptions>();
  options.workload = workload;
  Dataset& dataset = options.workload.dataset;
  AddTargetOptions(command, options.target);
  command.Option("--records", dataset.records, "The rows of the table")
      .Range(1, 1e12);
  if (!dataset.counters) {
    command.Option("--value-bytes", dataset.value_bytes, "The size of a value")
        .Range(1, limits::kDefaultValueBytes);
  }
  command.Option("--seed", options.seed, "Decides the operations and values");
  command.Flag("--json", options.json, "Print the result as JSON");
  return options;
}

void AddWorkloadCommand(apps::Command& run, const Workload& workload) {
  apps::Command command =
      run.AddCommand(std::string(workload.name), std::string(workload.help));
  RunOptions& options = AddRunOptions(command, workload);
  command.Option("--seconds", options.seconds, "How long to measure")
      .Range(0.01, 1e7);
  command.Option("--warm-up", options.warm_up_seconds, "Seconds to run first")
      .Range(0, 1e7);
  command.Option("--threads", options.threads, "This many blocking callers")
      .Range(1, 1024);
  if (!workload.mix.scans()) {
    command
        .Option("--in-flight", options.in_flight,
                "This many asynchronous calls (256 unless --threads is given)")
        .Range(1, 16384);
  }
  command.OnRun([&options] { return RunWorkload(options); });
}

absl::Status Drive(const Target& target, const std::string& requests) {
  STOA_ASSIGN_OR_RETURN(const Database database, OpenTarget(target));
  return ServeRequests(requests, [&](const Dataset& dataset) {
    return TableStore::OpenLoaded(database, dataset, target.table);
  });
}

}  // namespace

void AddWorkloadCommands(apps::Command& run) {
  for (const Workload& workload : AllWorkloads()) {
    AddWorkloadCommand(run, workload);
  }
  apps::Command load =
      run.AddCommand("load", "Writes every row through a BufferedWriter");
  const RunOptions& options =
      AddRunOptions(load, {.name = "load", .dataset = kCells});
  load.OnRun([&options] { return RunLoad(options); });
}

void AddDriveCommand(apps::Command& program) {
  apps::Command command =
      program.AddCommand("drive", "Started by compare: drives Stoa's side");
  auto& target = command.Own<Target>();
  auto& requests = command.Own<std::string>();
  AddTargetOptions(command, target);
  AddRequestsOption(command, requests);
  command.OnRun([&target, &requests] { return Drive(target, requests); });
}

}  // namespace stoa::loadgen
