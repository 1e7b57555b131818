#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/base/retry_pause.h"
#include "db/base/thread_pool.h"
#include "db/base/throttle.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// Decides when a server's regions flush and compact, and lets go of the
// scanners, log files and store files that are no longer needed. Thread-safe.
class Maintenance {
 public:
  explicit Maintenance(ServerState& server);

  // Brings the next round forward if the write has made that worthwhile. Cheap.
  void NoteWrite(HostedRegion& region);
  void Wake() { rounds_.Wake(); }

  // As in ServerReport.
  uint64_t file_releases() const { return file_releases_; }

  // Starts no more jobs.
  void StopRounds() ABSL_LOCKS_EXCLUDED(mu_);
  // Waits for the jobs. Close or abandon the regions first, which ends them.
  void AwaitJobs();

 private:
  // What is under way for one region.
  struct Chores {
    bool flushing = false;
    int compactions = 0;
    RetryPause flush_pause;
    RetryPause compaction_pause;
  };

  struct DueCompaction {
    Compactor::Need need = Compactor::Need::kNone;
    double file_pressure = 0;
    std::shared_ptr<HostedRegion> hosted;
  };

  void RunRound() ABSL_LOCKS_EXCLUDED(mu_);
  // Adds the regions that need a compaction to `due`.
  void TendLane(WriteLane& lane, absl::string_view table,
                std::vector<DueCompaction>& due) ABSL_LOCKS_EXCLUDED(mu_);
  void DropScanners();
  void StartFlushes(WriteLane& lane, const HostedRegions& regions)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  bool IsFlushDue(const HostedRegion& hosted) const;
  bool StartFlush(const std::shared_ptr<HostedRegion>& hosted,
                  absl::Status (Flusher::*flush)() = &Flusher::Flush)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void StartCompactions() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // Records the end of a job, and has the next round look for another.
  void Conclude(const HostedRegion& hosted, const absl::Status& status,
                RetryPause& pause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  ServerState& server_;
  std::atomic<uint64_t> file_releases_ = 0;
  Throttle compaction_pace_;
  // When the MemStores reach this size, another round is due.
  std::atomic<int64_t> wake_at_bytes_ = 0;
  absl::Duration mob_files_closed_at_;  // The rounds' own.

  Mutex mu_;
  absl::flat_hash_map<RegionId, Chores> chores_ ABSL_GUARDED_BY(mu_);
  int compactions_ ABSL_GUARDED_BY(mu_) = 0;
  // What the last round found, most pressing last. A compaction that ends
  // starts the next from here, since a round takes time for every region.
  std::vector<DueCompaction> due_ ABSL_GUARDED_BY(mu_);

  ThreadPool flushers_;
  ThreadPool compactors_;
  PeriodicTask rounds_;
};

}  // namespace stoa
