#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/engine/wal/wal.h"
#include "db/engine/wal/wal_buffer.h"
#include "db/engine/wal/wal_writer.h"

namespace stoa {

// The threading of a Wal, whose methods these are.
//
// One thread at a time leads: it takes all that is queued as a group, writes
// it, and tells its waiters. A caller leads one group at most. What gathers
// meanwhile, and every retry, falls to the background thread.
class GroupCommit {
 public:
  // `writer` must have a current file. Close must precede destruction.
  explicit GroupCommit(std::unique_ptr<WalWriter> writer);

  void Append(absl::Span<const absl::string_view> parts, Durability durability,
              Wal::Waiter& waiter) ABSL_LOCKS_EXCLUDED(mu_);
  void Commit(bool may_block) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Close() ABSL_LOCKS_EXCLUDED(mu_);

  absl::Status health() const ABSL_LOCKS_EXCLUDED(mu_);
  int64_t queued_bytes() const {
    return queued_bytes_.load(std::memory_order_relaxed);
  }
  const WalWriter& writer() const { return *writer_; }

 private:
  enum class Need : uint8_t { kNothing, kTurn, kWrite, kSync };

  struct Entry {
    Wal::Waiter* waiter;
    Need need;
  };

  struct Group {
    WalBuffer records;
    std::vector<Entry> entries;
    Need need = Need::kNothing;  // At least that of each entry.
  };

  void RunInBackground() ABSL_LOCKS_EXCLUDED(mu_);
  void WakeBackground() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void WriteLazyRecordsToo() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status Drain() ABSL_LOCKS_EXCLUDED(mu_);

  // Tries the failed group again, or else the queued one, and lets go of the
  // lock meanwhile. An error as `verdict` goes to the waiters instead of a try.
  // Returns whether all of the group's waiters have been told.
  bool Lead(const absl::Status& verdict = absl::OkStatus())
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void TakeQueued() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void CountQueuedBytes() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  absl::Status LogTaken() ABSL_LOCKS_EXCLUDED(mu_);
  void ReportHealth(const absl::Status& status, int64_t earlier_failures)
      ABSL_LOCKS_EXCLUDED(mu_);
  // Tells the next waiters, up to the first that needs more than is `done`.
  void Tell(Need done, const absl::Status& status = absl::OkStatus())
      ABSL_LOCKS_EXCLUDED(mu_);
  void TellOfStall(const absl::Status& cause) ABSL_LOCKS_EXCLUDED(mu_);

  mutable Mutex mu_;  // No I/O and no waiter under it.
  CondVar wake_;
  Group queued_ ABSL_GUARDED_BY(mu_);
  int64_t taken_bytes_ ABSL_GUARDED_BY(mu_) = 0;
  bool has_leader_ ABSL_GUARDED_BY(mu_) = false;
  bool sleeping_ ABSL_GUARDED_BY(mu_) = false;
  bool closing_ ABSL_GUARDED_BY(mu_) = false;
  bool closed_ ABSL_GUARDED_BY(mu_) = false;
  int64_t failures_ ABSL_GUARDED_BY(mu_) = 0;  // Of the taken group.
  absl::Status health_ ABSL_GUARDED_BY(mu_);
  std::atomic<bool> healthy_ = true;
  std::atomic<int64_t> queued_bytes_ = 0;

  // The leader's own.
  const std::unique_ptr<WalWriter> writer_;
  Group taken_;
  ptrdiff_t told_ = 0;

  std::once_flag close_once_;
  absl::Status close_status_;
  std::thread background_;
};

}  // namespace stoa
