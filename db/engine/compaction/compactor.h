#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/base/throttle.h"
#include "db/engine/compaction/rewrite.h"
#include "db/engine/context.h"
#include "db/engine/file_ledger.h"
#include "stoa/admin.h"

namespace stoa {

// Merges the files of a region's stores. Several compactions of one store can
// run at once, each on files newer than those of the ones before it, so a long
// one never lets flushes pile up. Thread-safe.
class Compactor {
 public:
  // Why a compaction is due, least pressing first.
  enum class Need : uint8_t {
    kNone,
    kPeriodic,
    kMobSpace,
    kClipped,  // A file from before a split has rows that no longer count.
    kManyFiles,
    kBlocking
  };

  Compactor(const EngineContext& context, const RegionIdentity& identity,
            CurrentView& view, FileLedger& ledger)
      : context_(context), identity_(identity), view_(view), ledger_(ledger) {}

  Need need() const ABSL_LOCKS_EXCLUDED(mu_);

  // Runs the most pressing compaction, if any, at the throttle's pace unless
  // its store is blocking.
  absl::Status RunNeeded(Throttle& throttle) ABSL_LOCKS_EXCLUDED(mu_);

  // Waits for those that are running, then compacts each store at full speed.
  absl::Status RunNow(Compaction kind) ABSL_LOCKS_EXCLUDED(mu_);

  // Runs the minor compactions that take only a moment. A process that lives
  // for just a few writes would otherwise leave ever more small files.
  absl::Status RunQuick() ABSL_LOCKS_EXCLUDED(mu_);

  // Ends the running compactions, waits for them, and refuses others.
  void Cancel() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Job {
    Need need = Need::kNone;
    int64_t now_ms = 0;
    Rewrite rewrite;
  };
  using Picker = absl::FunctionRef<std::optional<Job>(const RegionView&)>;

  std::optional<Job> MostPressingLocked(const RegionView& view) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // These choose among the store's `free_files` newest files.
  std::optional<Job> PickMinor(const RegionView& view, size_t family,
                               size_t free_files) const;
  std::optional<Job> PickPeriodic(const RegionView& view, size_t family,
                                  size_t free_files) const;
  std::optional<Job> PickClipped(const RegionView& view, size_t family,
                                 size_t free_files) const;
  std::optional<Job> PickMob(const RegionView& view, size_t family,
                             size_t free_files, bool thorough) const;
  Job MakeJob(Need need, const RegionView& view, size_t family,
              FileSpan span) const;
  // How many of the store's newest files are neither in use nor set aside.
  size_t FreeFilesLocked(const Store& store) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  // Calls `pick` under the lock, after the running jobs if `alone`, and runs
  // its job.
  absl::Status Run(bool alone, Throttle* throttle, Picker pick)
      ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Execute(const Job& job, Throttle* throttle);
  bool IsBlocking(const StoreFileEntry& file) const;

  const EngineContext& context_;
  const RegionIdentity& identity_;
  CurrentView& view_;
  FileLedger& ledger_;
  std::atomic<bool> cancelled_ = false;
  // Callers waiting for the running jobs, which therefore drop their throttle.
  std::atomic<int> waiting_ = 0;

  mutable Mutex mu_;
  CondVar job_ended_;
  absl::flat_hash_set<const StoreFile*> in_use_ ABSL_GUARDED_BY(mu_);
  // The oldest input of each job that met damage. Only RunNow takes these
  // again, so that the files newer than the damaged one still get merged.
  std::set<FileName> set_aside_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
