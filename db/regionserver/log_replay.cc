#include "db/regionserver/log_replay.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "db/catalog/log_folders.h"
#include "db/engine/wal/wal_reader.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// The share of a lane's memory that a replay may fill before it flushes.
constexpr double kReplayShare = 0.6;

struct Target {
  HostedRegion* hosted = nullptr;
  uint64_t logged_epoch = 0;

  RegionWriter& writer() const { return hosted->region().writer(); }
};

using Targets = absl::flat_hash_map<RegionId, Target>;

absl::Status FlushLargest(const Targets& targets) {
  const auto largest = std::ranges::max_element(
      targets, {},
      [](const auto& entry) { return entry.second.writer().active_bytes(); });
  return largest->second.hosted->region().flusher().Flush();
}

absl::Status ReplayLog(FileSystem& fs, const std::string& folder,
                       const Targets& targets) {
  const MemoryBudget& budget = targets.begin()->second.hosted->lane().budget;
  // Memory that serving regions hold must not force a flush for every record.
  int64_t floor_bytes = 0;
  absl::Status status = ReadWal(fs, folder, [&](absl::string_view bytes) {
    STOA_ASSIGN_OR_RETURN(const LogRecord record, LogRecord::Decode(bytes));
    const auto it = targets.find(record.region);
    if (it == targets.end() || it->second.logged_epoch != record.epoch) {
      return absl::OkStatus();
    }
    it->second.writer().Replay(record);
    if (budget.used_share() > kReplayShare &&
        budget.used_bytes() > floor_bytes + budget.limit_bytes() / 16) {
      STOA_RETURN_IF_ERROR(FlushLargest(targets));
      floor_bytes = budget.used_bytes();
    }
    return absl::OkStatus();
  });
  if (absl::IsNotFound(status)) return absl::DataLossError(status.message());
  return status;
}

}  // namespace

void ReplayLogs(FileSystem& fs, const HostedRegions& regions) {
  std::map<std::string, Targets> by_folder;
  for (const std::shared_ptr<HostedRegion>& hosted : regions) {
    const std::optional<UnreplayedLog>& log = hosted->log();
    if (!log || hosted->stage() != HostedRegion::Stage::kOpen) continue;
    const RegionId id = hosted->identity().id;
    by_folder[FencedLogFolder(log->server, LogKindOf(id))][id] = {hosted.get(),
                                                                  log->epoch};
  }
  for (const auto& [folder, targets] : by_folder) {
    const absl::Status status =
        WithContext(ReplayLog(fs, folder, targets), "cannot replay the log");
    for (const auto& [id, target] : targets) {
      target.hosted->set_failure(target.hosted->Named(status));
      if (status.ok()) target.hosted->MarkReplayed();
    }
  }
}

}  // namespace stoa
