#include "db/regionserver/log_replay.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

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

// Flushes the largest regions, until half of the cells have left memory.
absl::Status FlushHalf(const Targets& targets) {
  std::vector<std::pair<int64_t, HostedRegion*>> by_size;
  int64_t total_bytes = 0;
  for (const auto& [id, target] : targets) {
    by_size.emplace_back(target.writer().active_bytes(), target.hosted);
    total_bytes += by_size.back().first;
  }
  std::ranges::sort(by_size, std::greater<>());
  int64_t flushed_bytes = 0;
  for (const auto& [bytes, hosted] : by_size) {
    STOA_RETURN_IF_ERROR(hosted->region().flusher().Flush());
    flushed_bytes += bytes;
    if (2 * flushed_bytes >= total_bytes) break;
  }
  return absl::OkStatus();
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
      STOA_RETURN_IF_ERROR(FlushHalf(targets));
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
