#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "db/base/mutex.h"
#include "db/engine/memstore/memory_budget.h"
#include "db/engine/write/write_tap.h"

namespace stoa {

// The writes of a primary that its secondaries have yet to fetch. When memory
// is short it forgets the oldest, so no writer ever waits for a secondary.
// Thread-safe.
class RecentWrites final : public WriteTap {
 public:
  // What those of one server share. Past the limit each keeps only an equal
  // part, so together they stay below twice the limit.
  struct Memory {
    explicit Memory(int64_t limit_bytes) : budget(limit_bytes) {}

    MemoryBudget budget;
    std::atomic<int64_t> users = 0;
  };

  using Records = std::vector<std::shared_ptr<const std::string>>;

  explicit RecentWrites(std::shared_ptr<Memory> memory);
  ~RecentWrites() override;

  void OnWrite(const LogRecord& record, Sequence last) override
      ABSL_LOCKS_EXCLUDED(mu_);
  void OnVisible() override ABSL_LOCKS_EXCLUDED(mu_);

  // A message's worth of the LogRecords after `after` and up to `up_to`;
  // nullopt if the first of them is not here.
  std::optional<Records> Read(Sequence after, Sequence up_to) const
      ABSL_LOCKS_EXCLUDED(mu_);
  void ForgetUpTo(Sequence last) ABSL_LOCKS_EXCLUDED(mu_);

  // Runs `wake` once, under a lock, when the next write becomes visible. It
  // replaces the last one, and may be null.
  void WakeOnce(absl::AnyInvocable<void()> wake) ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Write {
    Sequence last = 0;
    std::shared_ptr<const std::string> record;
  };

  static constexpr Sequence kNever = std::numeric_limits<Sequence>::max();

  void ForgetOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const std::shared_ptr<Memory> memory_;
  mutable Mutex mu_;  // Taken under the writer's lock.
  std::deque<Write> writes_ ABSL_GUARDED_BY(mu_);
  int64_t bytes_ ABSL_GUARDED_BY(mu_) = 0;
  Sequence complete_after_ ABSL_GUARDED_BY(mu_) = kNever;
  absl::AnyInvocable<void()> wake_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
