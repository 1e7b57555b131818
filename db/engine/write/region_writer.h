#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/engine/context.h"
#include "db/engine/region_view.h"
#include "db/engine/wal/wal.h"
#include "db/engine/write/log_record.h"
#include "db/engine/write/retry_records.h"
#include "db/engine/write/row_locks.h"
#include "db/engine/write/write_tap.h"

namespace stoa {

// Puts a region's writes in order, into its MemStores and into the log, and
// lets readers see each once it is durable. Thread-safe.
//
// A write gives up its locks before the sync, so the next write of that row can
// build on it and share the sync. The log answers in order, so no answer leaves
// before all that it rests on is durable.
class RegionWriter {
 public:
  // Gets the answer, on whichever thread writes the log. DEADLINE_EXCEEDED
  // means that the log is failing, and the write may yet land.
  using Done = absl::AnyInvocable<void(WriteAnswer)>;

  enum class Start : uint8_t {
    kQueued,  // `done` will run, once the log has been told to commit.
    kWouldBlock,
    kNoRoom,  // See RetryRecords.
    kClosed,
  };

  // What the frozen MemStores hold.
  struct Frozen {
    Sequence sequence = 0;
    Timestamp last_stamp = 0;

    std::shared_ptr<const MemStore> retry_records;
  };

  // The oldest write that no file holds.
  struct Backlog {
    uint64_t log_file = 0;
    int64_t since_ms = 0;
    bool frozen = false;  // A flush of it is under way, or has failed.
  };

  RegionWriter(const EngineContext& context, const RegionIdentity& identity,
               const Manifest& manifest, RetryRecords retry_records,
               CurrentView& view, Wal& wal, MemoryBudget& budget);

  // Nothing was written unless the result is kQueued.
  absl::StatusOr<Start> Write(const WriteRequest& request, bool may_block,
                              Done done) ABSL_LOCKS_EXCLUDED(mu_);

  // Applies a record of an earlier owner, unless the region has it already.
  void Replay(const LogRecord& record) ABSL_LOCKS_EXCLUDED(mu_);

  // Every write up to this one is durable. Read it after taking the view.
  Sequence read_point() const {
    return read_point_.load(std::memory_order_acquire);
  }
  int64_t active_bytes() const {
    return active_bytes_.load(std::memory_order_relaxed);
  }
  std::optional<Backlog> backlog() const ABSL_LOCKS_EXCLUDED(mu_);

  // Sets the active MemStores aside and starts new ones; nullopt if there was
  // no write since the last time. Flushed must come before the next Freeze.
  std::optional<Frozen> Freeze() ABSL_LOCKS_EXCLUDED(mu_);
  void Flushed() ABSL_LOCKS_EXCLUDED(mu_);

  // Blocks until every write so far has had its answer, or the log fails.
  absl::Status AwaitLog() ABSL_LOCKS_EXCLUDED(mu_);

  // Changes the view between two writes.
  void UpdateView(absl::FunctionRef<void(RegionView&)> change)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Tells `tap`, which may be null, of the writes from now on.
  void SetTap(std::shared_ptr<WriteTap> tap) ABSL_LOCKS_EXCLUDED(mu_);

  // Later writes are kClosed.
  void Close() ABSL_LOCKS_EXCLUDED(mu_);
  // Also, nothing more is appended to the log, which may then be closed.
  void Abandon() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  class Commit;

  Timestamp NextStamp(int64_t now_ms);
  Start EnqueueLocked(LogRecord& record, Durability durability, int64_t now_ms,
                      Done& done) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void ApplyLocked(const LogRecord& record, int64_t now_ms)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void UpdateViewLocked(absl::FunctionRef<void(RegionView&)> change)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const EngineContext& context_;
  const RegionIdentity& identity_;
  CurrentView& view_;
  Wal& wal_;
  MemoryBudget& budget_;
  RowLocks row_locks_;
  std::atomic<Timestamp> last_stamp_;
  std::atomic<int64_t> active_bytes_ = 0;
  // Shared with queued commits, which a failing log can keep past the region.
  const std::shared_ptr<std::atomic<Sequence>> shared_read_point_;
  std::atomic<Sequence>& read_point_ = *shared_read_point_;

  // Taken after row locks. Covers memory work only: no I/O.
  mutable Mutex mu_;
  bool closed_ ABSL_GUARDED_BY(mu_) = false;
  bool abandoned_ ABSL_GUARDED_BY(mu_) = false;
  Sequence last_sequence_ ABSL_GUARDED_BY(mu_);
  Sequence frozen_sequence_ ABSL_GUARDED_BY(mu_);
  // Those of the current view, without holding on to its files.
  std::shared_ptr<const RegionSchema> schema_ ABSL_GUARDED_BY(mu_);
  std::vector<MemStore*> active_ ABSL_GUARDED_BY(mu_);
  std::optional<Backlog> active_backlog_ ABSL_GUARDED_BY(mu_);
  std::optional<Backlog> frozen_backlog_ ABSL_GUARDED_BY(mu_);
  RetryRecords retry_records_ ABSL_GUARDED_BY(mu_);
  std::shared_ptr<WriteTap> tap_ ABSL_GUARDED_BY(mu_);
  std::string head_ ABSL_GUARDED_BY(mu_);  // Of the record being logged.
};

}  // namespace stoa
