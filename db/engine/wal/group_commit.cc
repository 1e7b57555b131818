#include "db/engine/wal/group_commit.h"

#include <algorithm>
#include <utility>

#include "db/base/check.h"
#include "db/base/cork.h"
#include "db/base/thread_pool.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Lazy records, those at kAsyncWal, are written at this size or age.
constexpr int64_t kLazyBytes = 64 << 10;
constexpr absl::Duration kLazyAge = absl::Milliseconds(500);

absl::Duration PauseAfter(int64_t failures) {
  return absl::Milliseconds(int64_t{1} << std::min<int64_t>(failures - 1, 9));
}

}  // namespace

GroupCommit::GroupCommit(std::unique_ptr<WalWriter> writer)
    : writer_(std::move(writer)),
      background_(StartThread("wal", [this] { RunInBackground(); })) {}

void GroupCommit::Append(absl::Span<const absl::string_view> parts,
                         Durability durability, Wal::Waiter& waiter) {
  const bool logged = !parts.empty() && durability != Durability::kSkipWal;
  Need need = Need::kTurn;
  if (logged && durability != Durability::kAsyncWal) {
    need = durability == Durability::kSyncWal ? Need::kWrite : Need::kSync;
  }
  const MutexLock lock(mu_);
  STOA_CHECK(!closed_);
  queued_.entries.push_back({&waiter, need});
  queued_.need = std::max(queued_.need, need);
  if (!logged) return;
  queued_.records.Add(parts);
  if (queued_.records.size() >= kLazyBytes) WriteLazyRecordsToo();
  CountQueuedBytes();
}

void GroupCommit::Commit(bool may_block) {
  const MutexLock lock(mu_);
  if (has_leader_ || failures_ > 0 || closing_) return;
  if (queued_.need == Need::kNothing) return;
  const bool blocks =
      queued_.need == Need::kSync ||
      (queued_.need == Need::kWrite && writer_->write_would_block());
  if (may_block || !blocks) Lead();
  if (queued_.need != Need::kNothing || failures_ > 0 || closing_) {
    WakeBackground();
  }
}

void GroupCommit::RunInBackground() {
  const MutexLock lock(mu_);
  while (!closing_ || has_leader_) {
    WriteLazyRecordsToo();
    absl::Duration pause = kLazyAge;
    if (!has_leader_ && (queued_.need != Need::kNothing || failures_ > 0)) {
      if (Lead() || closing_) continue;
      pause = PauseAfter(failures_);
    }
    sleeping_ = true;
    wake_.WaitFor(mu_, pause);
    sleeping_ = false;
  }
}

void GroupCommit::WakeBackground() {
  if (std::exchange(sleeping_, false)) wake_.NotifyOne();
}

void GroupCommit::WriteLazyRecordsToo() {
  if (queued_.records.empty()) return;
  queued_.need = std::max(queued_.need, Need::kWrite);
}

bool GroupCommit::Lead(const absl::Status& verdict) {
  has_leader_ = true;
  if (failures_ == 0) TakeQueued();
  const int64_t earlier_failures = failures_;
  mu_.Unlock();
  const absl::Status status = verdict.ok() ? LogTaken() : verdict;
  if (verdict.ok() && (earlier_failures > 0 || !status.ok())) [[unlikely]] {
    ReportHealth(status, earlier_failures);
  }
  const bool settled = status.ok() || !verdict.ok();
  if (settled) {
    Tell(Need::kSync, status);
    taken_.records.Clear();
    taken_.entries.clear();
    told_ = 0;
  } else if (!healthy_) {
    TellOfStall(status);
  }
  mu_.Lock();
  has_leader_ = false;
  failures_ = settled ? 0 : failures_ + 1;
  if (settled) taken_bytes_ = 0;
  CountQueuedBytes();
  return settled;
}

void GroupCommit::TakeQueued() {
  taken_.need = std::exchange(queued_.need, Need::kNothing);
  taken_.entries.swap(queued_.entries);
  if (taken_.need >= Need::kWrite) taken_.records.swap(queued_.records);
  taken_bytes_ = taken_.records.size();
}

absl::Status GroupCommit::LogTaken() {
  Tell(Need::kTurn);
  if (taken_.need < Need::kWrite) return absl::OkStatus();
  if (writer_->needs_new_file()) STOA_RETURN_IF_ERROR(writer_->StartFile());
  STOA_RETURN_IF_ERROR(writer_->Write(taken_.records));
  if (taken_.need < Need::kSync) return absl::OkStatus();
  // Nobody may hear of success while health() still reports a failure.
  if (healthy_) Tell(Need::kWrite);
  return writer_->Sync();
}

void GroupCommit::Tell(Need done, const absl::Status& status) {
  const auto next_is_due = [&] {
    return told_ < std::ssize(taken_.entries) &&
           taken_.entries[told_].need <= done;
  };
  if (!next_is_due()) return;
  const Cork cork;
  while (next_is_due()) taken_.entries[told_++].waiter->OnLogged(status);
  // What the waiters deferred must run while this thread still leads, even
  // under an outer Cork. Later, a Commit among it would make this thread lead
  // again, and waiters that keep appending would never let it go.
  Cork::Release();
}

void GroupCommit::TellOfStall(const absl::Status& cause) {
  std::vector<Entry> waiting(taken_.entries.begin() + told_,
                             taken_.entries.end());
  {
    const MutexLock lock(mu_);
    waiting.insert(waiting.end(), queued_.entries.begin(),
                   queued_.entries.end());
  }
  const Cork cork;
  for (const Entry& entry : waiting) entry.waiter->OnStalled(cause);
  Cork::Release();
}

void GroupCommit::ReportHealth(const absl::Status& status,
                               int64_t earlier_failures) {
  if (earlier_failures == 0) {
    // One failure that a new file cures is no reason to refuse writes.
    Log(LogLevel::kWarning, "The write-ahead log moves to a new file: %s",
        status.message());
    return;
  }
  if (!status.ok() && healthy_) {
    Log(LogLevel::kError, "Writes are refused until the log works again: %s",
        status.message());
  } else if (status.ok() && !healthy_) {
    Log(LogLevel::kWarning, "The write-ahead log works again");
  }
  const MutexLock lock(mu_);
  health_ = WithContext(status, "the write-ahead log is failing");
  healthy_ = status.ok();
}

void GroupCommit::CountQueuedBytes() {
  queued_bytes_.store(taken_bytes_ + queued_.records.size(),
                      std::memory_order_relaxed);
}

absl::Status GroupCommit::health() const {
  if (healthy_.load(std::memory_order_relaxed)) [[likely]] {
    return absl::OkStatus();
  }
  const MutexLock lock(mu_);
  return health_;
}

absl::Status GroupCommit::Close() {
  std::call_once(close_once_, [this] {
    {
      const MutexLock lock(mu_);
      closing_ = true;
      WakeBackground();
    }
    background_.join();
    close_status_ = Drain();
    if (close_status_.ok()) close_status_ = writer_->Finish();
  });
  return close_status_;
}

absl::Status GroupCommit::Drain() {
  const MutexLock lock(mu_);
  absl::Status result;
  WriteLazyRecordsToo();
  while (queued_.need != Need::kNothing || failures_ > 0) {
    // A group's first failure leaves the log healthy, and earns a second try.
    if (!Lead(result)) result = health_;
    WriteLazyRecordsToo();
  }
  closed_ = true;
  return result;
}

}  // namespace stoa
