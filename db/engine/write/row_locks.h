#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "db/base/mutex.h"
#include "stoa/mutation.h"

namespace stoa {

// Keeps two writes of one row from reading and changing it at the same time.
// Rows share a fixed set of locks. Thread-safe.
class RowLocks {
 public:
  // Holds the locks of some rows. Which locks those are is known only at run
  // time, so the analysis cannot follow.
  class Guard {
   public:
    Guard(RowLocks& locks, absl::Span<const RowMutation> rows,
          bool may_block) ABSL_NO_THREAD_SAFETY_ANALYSIS {
      for (const RowMutation& row : rows) {
        wanted_.push_back(&locks.locks_[absl::HashOf(row.row()) % kLocks]);
      }
      // Taking them in one order rules out deadlock.
      std::sort(wanted_.begin(), wanted_.end());
      wanted_.erase(std::unique(wanted_.begin(), wanted_.end()), wanted_.end());
      for (Mutex* lock : wanted_) {
        if (may_block) {
          lock->Lock();
        } else if (!lock->TryLock()) {
          return;
        }
        ++held_;
      }
    }
    ~Guard() ABSL_NO_THREAD_SAFETY_ANALYSIS {
      for (size_t i = 0; i < held_; ++i) wanted_[i]->Unlock();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

    // False only if it would have had to wait, and may not.
    bool held() const { return held_ == wanted_.size(); }

   private:
    absl::InlinedVector<Mutex*, 2> wanted_;
    size_t held_ = 0;
  };

 private:
  static constexpr size_t kLocks = 48;

  std::array<Mutex, kLocks> locks_;
};

}  // namespace stoa
