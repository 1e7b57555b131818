#include "db/regionserver/maintenance.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "db/base/clock.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int kFlushThreads = 2;
constexpr int kCompactionThreads = 3;

// Shares of a lane's memory. Flushes start when this much is not yet being
// flushed, which leaves the rest for the writes that come meanwhile.
constexpr double kFlushShare = 0.5;
// Memory is short above the first of these if no flush is under way, and above
// the second in any case. Scanners then lose the MemStores that only they hold.
constexpr double kShortWhenIdleShare = 0.625;
constexpr double kShortShare = 0.85;
constexpr int64_t kRoundsPerFill = 32;

// How many compactions may be running when one with this need starts. A thread
// is kept for blocking stores, and periodic ones run one at a time.
int MostBeside(Compactor::Need need) {
  using Need = Compactor::Need;
  return need == Need::kBlocking    ? kCompactionThreads - 1
         : need == Need::kManyFiles ? kCompactionThreads - 2
                                    : 0;
}

double FilePressure(const RegionView& view, const Tuning& tuning) {
  size_t files = 0;
  for (const Store& store : view.stores)
    files = std::max(files, store.files.size());
  return static_cast<double>(files) / tuning.blocking_files - 1;
}

}  // namespace

Maintenance::Maintenance(ServerState& server)
    : server_(server),
      flushers_("flush", kFlushThreads),
      compactors_("compaction", kCompactionThreads),
      rounds_("maintenance", server.tuning.maintenance_period,
              [this] { RunRound(); }) {}

void Maintenance::NoteWrite(HostedRegion& region) {
  const MemoryBudget& budget = server_.data_lane.budget;
  const int64_t used_bytes = budget.used_bytes();
  if (region.HasJustFilled() ||
      used_bytes >= wake_at_bytes_.load(std::memory_order_relaxed))
      [[unlikely]] {
    wake_at_bytes_ = used_bytes + budget.limit_bytes() / kRoundsPerFill;
    rounds_.Wake();
  }
}

void Maintenance::StopRounds() {
  rounds_.Stop();
  const MutexLock lock(mu_);
  due_.clear();
}

void Maintenance::AwaitJobs() {
  flushers_.Shutdown();
  compactors_.Shutdown();
}

void Maintenance::RunRound() {
  std::vector<DueCompaction> due;
  TendLane(server_.data_lane, "", due);
  TendLane(server_.meta_lane, kMetaTable, due);
  std::ranges::sort(due, {}, [](const DueCompaction& compaction) {
    return std::pair(compaction.need, compaction.file_pressure);
  });
  DropScanners();

  const MemoryBudget& budget = server_.data_lane.budget;
  wake_at_bytes_ = budget.used_bytes() + budget.limit_bytes() / kRoundsPerFill;
  if (Uptime() >= mob_files_closed_at_ + server_.tuning.maintenance_period) {
    server_.mob.CloseIdleFiles();
    mob_files_closed_at_ = Uptime();
  }
  const MutexLock lock(mu_);
  due_.swap(due);
  StartCompactions();
  absl::erase_if(chores_, [this](const auto& entry) {
    return !entry.second.flushing && entry.second.compactions == 0 &&
           server_.regions.Find(entry.first) == nullptr;
  });
}

void Maintenance::TendLane(WriteLane& lane, absl::string_view table,
                           std::vector<DueCompaction>& due) {
  // Read first: what is written from here on lies in this file or later ones.
  uint64_t oldest_needed = lane.wal->current_file();
  HostedRegions regions = server_.regions.OfTable(table);
  std::erase_if(regions, [&](const std::shared_ptr<HostedRegion>& hosted) {
    oldest_needed = std::min(oldest_needed,
                             hosted->OldestLogFile().value_or(oldest_needed));
    return !hosted->serving();
  });
  for (const std::shared_ptr<HostedRegion>& hosted : regions) {
    hosted->set_file_pressure(
        FilePressure(*hosted->region().view(), server_.tuning));
    const Compactor::Need need = hosted->region().compactor().need();
    if (need != Compactor::Need::kNone) {
      due.push_back({need, hosted->file_pressure(), hosted});
    }
  }
  {
    const MutexLock lock(mu_);
    StartFlushes(lane, regions);
  }

  // Whatever fails here is tried again in the next round.
  lane.wal->RemoveFilesBefore(oldest_needed).IgnoreError();
  bool released = false;
  for (const std::shared_ptr<HostedRegion>& hosted : regions) {
    released |= hosted->region().ledger().ReleaseFiles().value_or(false);
  }
  if (released) ++file_releases_;
}

void Maintenance::DropScanners() {
  const absl::Duration expired = Uptime() - server_.tuning.scanner_lease;
  server_.scanners.DropIf([&](const OpenScanner& open) {
    return open.parked_at < expired || !open.region->serving() ||
           open.MustYieldMemory();
  });
}

void Maintenance::StartFlushes(WriteLane& lane, const HostedRegions& regions) {
  std::vector<std::pair<int64_t, std::shared_ptr<HostedRegion>>> by_size;
  int64_t staying_bytes = 0;
  for (const std::shared_ptr<HostedRegion>& hosted : regions) {
    if (IsFlushDue(*hosted) && StartFlush(hosted)) continue;
    // That flush may still be under way, and must not bring on a tiny one.
    if (const auto backlog = hosted->region().writer().backlog();
        backlog && backlog->frozen) {
      StartFlush(hosted, &Flusher::Resume);
    }
    const int64_t bytes = hosted->region().writer().active_bytes();
    if (bytes > 0) by_size.emplace_back(bytes, hosted);
    staying_bytes += bytes;
  }
  std::ranges::sort(by_size, std::greater<>());
  // Arenas take more than their cells do, so the lane can fill before that sum.
  const bool idle = std::ranges::none_of(
      chores_, [](const auto& entry) { return entry.second.flushing; });
  bool must_start = idle && lane.budget.used_share() > kShortWhenIdleShare;
  if (must_start || lane.budget.used_share() > kShortShare) ++lane.shortages;
  for (const auto& [bytes, hosted] : by_size) {
    if (!must_start &&
        static_cast<double>(staying_bytes) <
            kFlushShare * static_cast<double>(lane.budget.limit_bytes())) {
      break;
    }
    must_start = false;
    StartFlush(hosted);
    staying_bytes -= bytes;
  }
}

bool Maintenance::IsFlushDue(const HostedRegion& hosted) const {
  const Tuning& tuning = server_.tuning;
  const std::optional<RegionWriter::Backlog> backlog =
      hosted.region().writer().backlog();
  if (!backlog) return false;
  const int64_t age_ms = server_.engine.clock.NowMillis() - backlog->since_ms;
  return hosted.IsFull() ||
         absl::Milliseconds(age_ms) >= tuning.max_memstore_age ||
         hosted.lane().wal->current_file() - backlog->log_file >=
             static_cast<uint64_t>(tuning.max_wal_files);
}

bool Maintenance::StartFlush(const std::shared_ptr<HostedRegion>& hosted,
                             absl::Status (Flusher::*flush)()) {
  Chores& chores = chores_[hosted->identity().id];
  if (chores.flushing || !chores.flush_pause.IsOver()) return false;
  chores.flushing = true;
  flushers_.Run([this, hosted, flush] {
    const absl::Status status = hosted->serving()
                                    ? (hosted->region().flusher().*flush)()
                                    : absl::OkStatus();
    const MutexLock lock(mu_);
    Chores& ended = chores_[hosted->identity().id];
    ended.flushing = false;
    Conclude(*hosted, WithContext(status, "cannot flush"), ended.flush_pause);
  });
  return true;
}

void Maintenance::StartCompactions() {
  for (; !due_.empty() && compactions_ <= MostBeside(due_.back().need);
       due_.pop_back()) {
    Chores& chores = chores_[due_.back().hosted->identity().id];
    if (!chores.compaction_pause.IsOver()) continue;
    ++compactions_;
    ++chores.compactions;
    compactors_.Run([this, hosted = due_.back().hosted] {
      const absl::Status status =
          hosted->region().compactor().RunNeeded(compaction_pace_);
      const MutexLock lock(mu_);
      Chores& ended = chores_[hosted->identity().id];
      --compactions_;
      --ended.compactions;
      Conclude(*hosted, WithContext(status, "cannot compact"),
               ended.compaction_pause);
      StartCompactions();
    });
  }
}

void Maintenance::Conclude(const HostedRegion& hosted,
                           const absl::Status& status, RetryPause& pause) {
  if (!status.ok() && hosted.serving()) {
    Log(LogLevel::kError, "%s", hosted.Named(status).message());
    hosted.lane().trouble.Set(hosted.Named(status));
  } else if (pause.failing()) {
    hosted.lane().trouble.Set(absl::OkStatus());
  }
  pause.Record(status.ok(), server_.tuning.maintenance_period);
  rounds_.Wake();
}

}  // namespace stoa
