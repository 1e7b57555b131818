#include "loadgen/compare/file_contests.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>

#include "absl/strings/str_format.h"
#include "loadgen/compare/disk.h"
#include "loadgen/compare/file_workloads.h"
#include "loadgen/compare/side.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

using Step = Request::Step;

constexpr double kMegabyte = 1e6;

class FileComparison {
 public:
  FileComparison(const Peer& peer, const Terms& terms)
      : peer_(peer), terms_(terms), next_seed_(terms.seed) {}

  absl::StatusOr<std::vector<Result>> Run() {
    STOA_RETURN_IF_ERROR(Start());
    // Backwards, so that what it loads is still there for the rounds.
    for (const Contest& contest : std::views::reverse(peer_.contests)) {
      STOA_RETURN_IF_ERROR(WithContext(WarmUp(contest), contest.workload));
    }
    std::vector<Result> results;
    for (const Contest& contest : peer_.contests) {
      absl::StatusOr<Result> result = Hold(contest);
      STOA_RETURN_IF_ERROR(WithContext(result.status(), contest.workload));
      Announce("medians",
               absl::StrFormat("%.0f and %.0f", result->stoa.Median(),
                               result->peer.Median()));
      results.push_back(*std::move(result));
    }
    return results;
  }

 private:
  absl::Status Start() {
    Announce("starting", "the file stores");
    STOA_RETURN_IF_ERROR(stoa_.MakeFolder(terms_.folder));
    STOA_ASSIGN_OR_RETURN(const std::string address,
                          StartStoa(stoa_, terms_.memory.bytes));
    STOA_RETURN_IF_ERROR(
        stoa_.StartDriver({Beside("loadgen"), "drive-files", "--db", address}));
    STOA_RETURN_IF_ERROR(hbase_.MakeFolder(terms_.folder));
    STOA_ASSIGN_OR_RETURN(const std::string zookeeper,
                          StartTunedHBase(hbase_, terms_.memory.bytes));
    return StartJavaDriver(hbase_, "FileDriver.java",
                           {"--zookeeper", zookeeper});
  }

  absl::StatusOr<Request> NextRound(const Contest& contest, double seconds) {
    STOA_ASSIGN_OR_RETURN(Workload workload,
                          FindWorkload(contest.workload, kFileWorkloads));
    int64_t& files = workload.dataset.records;
    files = std::max<int64_t>(files * terms_.records / kCells.records, 1);
    if (WritesContents(workload)) seconds = 0;
    return Request{Step::kRun, workload, {contest.stoa, seconds, next_seed_++}};
  }

  // Loads the files, and runs a round that does not count.
  static absl::Status Prepare(Side& side, const Request& round) {
    Request step = {Step::kLoad, round.workload, {round.round.callers}};
    STOA_RETURN_IF_ERROR(side.Ask(step).status());
    if (!MakesFiles(round.workload)) {
      step.step = Step::kSettle;
      STOA_RETURN_IF_ERROR(side.Ask(step).status());
    }
    return side.Ask(round).status();
  }

  absl::Status WarmUp(const Contest& contest) {
    if (peer_.warm_up_seconds == 0) return absl::OkStatus();
    Announce("preparing", contest.workload);
    const double seconds =
        peer_.warm_up_seconds / static_cast<double>(peer_.contests.size());
    STOA_ASSIGN_OR_RETURN(const Request round, NextRound(contest, seconds));
    STOA_RETURN_IF_ERROR(Prepare(hbase_, round));
    if (!MakesFiles(round.workload)) return absl::OkStatus();
    return hbase_.Ask({Step::kLoad, round.workload}).status();
  }

  absl::StatusOr<Result> Hold(const Contest& contest) {
    Announce("measuring", contest.workload);
    STOA_ASSIGN_OR_RETURN(Request round, NextRound(contest, terms_.seconds));
    STOA_RETURN_IF_ERROR(Prepare(stoa_, round));
    STOA_RETURN_IF_ERROR(Prepare(hbase_, round));
    Result result = {round.workload, {contest.stoa}, {contest.stoa}};
    std::array turns = {&stoa_, &hbase_};
    for (int count = 0; count < terms_.rounds; ++count) {
      round.round.seed = next_seed_++;
      for (Side* side : turns) {
        STOA_RETURN_IF_ERROR(Measure(*side, round, result));
      }
      std::ranges::reverse(turns);
    }
    return result;
  }

  absl::Status Measure(Side& side, const Request& round, Result& result) {
    const Workload& workload = round.workload;
    // HBase does not sync its flushes, which the next round must not pay for.
    STOA_RETURN_IF_ERROR(SyncDisk(terms_.folder));
    const int64_t stored_before = side.StoredBytes();
    const int64_t start_ns = NowNanos();
    STOA_ASSIGN_OR_RETURN(double rate, side.Ask(round));
    const double seconds = static_cast<double>(NowNanos() - start_ns) / 1e9;
    if (workload.in_bytes) rate *= workload.dataset.value_bytes / kMegabyte;
    (&side == &stoa_ ? result.stoa : result.peer).rates.push_back(rate);
    if (&side != &stoa_ || !WritesContents(workload)) return absl::OkStatus();

    const int64_t stored = side.StoredBytes() - stored_before;
    result.stored.rates.push_back(static_cast<double>(stored) / kMegabyte /
                                  seconds);
    STOA_RETURN_IF_ERROR(SyncDisk(terms_.folder));
    STOA_ASSIGN_OR_RETURN(
        const double disk,
        MeasureDisk(side.folder(),
                    workload.dataset.records * workload.dataset.value_bytes));
    result.disk.rates.push_back(disk / kMegabyte);
    return absl::OkStatus();
  }

  const Peer& peer_;
  const Terms& terms_;
  uint64_t next_seed_;
  Side stoa_;
  Side hbase_;
};

absl::StatusOr<std::vector<Result>> HoldFileContests(const Peer& peer,
                                                     const Terms& terms) {
  return FileComparison(peer, terms).Run();
}

}  // namespace

std::vector<Contest> FileContests() {
  std::vector<Contest> contests;
  for (const Workload& workload : kFileWorkloads) {
    const bool large = workload.dataset.value_bytes >= kMegabyte ||
                       workload.name == "file-list";
    contests.push_back({.workload = workload.name,
                        .stoa = {.threads = large ? 4 : 16},
                        .hold = HoldFileContests});
  }
  return contests;
}

}  // namespace stoa::loadgen
