#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/protocol/transport.h"
#include "db/regionserver/replica/mirror.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// One secondary replica of a region. It keeps a FollowRequest with the primary,
// and answers reads from what it has got so far, with or without a primary.
// Thread-safe.
class Secondary : public std::enable_shared_from_this<Secondary> {
 public:
  // Takes primaries' answers to a pool. One can come after the server has gone.
  class Inbox {
   public:
    void Post(absl::AnyInvocable<void()> task) ABSL_LOCKS_EXCLUDED(mu_);
    // Finishes the tasks that it has, and drops later ones.
    void Close() ABSL_LOCKS_EXCLUDED(mu_);

   private:
    Mutex mu_;
    bool closed_ ABSL_GUARDED_BY(mu_) = false;
    ThreadPool pool_{"secondary", 4};
  };

  // What the secondaries of one server share. It outlives them.
  struct Shared {
    const ServerState& server;
    Transport& peers;
    const std::string server_name;
    MemoryBudget budget;
    std::atomic<int64_t> count = 0;
    const std::shared_ptr<Inbox> inbox = std::make_shared<Inbox>();
  };

  // `id` is a ReplicaId.
  Secondary(Shared& shared, std::string table, RegionId id, KeyRange range);
  ~Secondary() { --shared_.count; }

  const std::string& table() const { return table_; }

  // Follows the owner that the record names, from the next Tend on.
  void SetPrimary(const RegionRecord& record) ABSL_LOCKS_EXCLUDED(mu_);
  // Asks the primary unless a call is under way, and drops the scanners that
  // must go. Call it regularly.
  void Tend() ABSL_LOCKS_EXCLUDED(mu_);

  // Fills in the reply to a get or a scan. Returns false, and does nothing, if
  // that would block.
  bool Read(Call& call, bool may_block) ABSL_LOCKS_EXCLUDED(mu_);

  // Its tenure has the epoch that SetPrimary last gave.
  RegionReport Report() const ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct FollowCall;

  // The primary had acknowledged nothing past `sequence` at `time`, by this
  // host's clock.
  struct Mark {
    Sequence sequence = 0;
    absl::Duration time;
  };

  // What readers see.
  struct Shown {
    std::shared_ptr<const RegionView> view;  // Null until it has caught up.
    Sequence position = 0;
    absl::Duration as_of;  // The time of the last Mark that it has reached.
  };

  enum class Step : uint8_t { kIdle, kAsking, kApplying };

  void Ask() ABSL_LOCKS_EXCLUDED(mu_);
  void Receive(const FollowCall& call) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Apply(const FollowCall& call) ABSL_LOCKS_EXCLUDED(mu_);
  bool IsShortOfMemory() const;

  absl::Status Get(Call& call, const Shown& shown, bool may_block) const;
  absl::Status Scan(Call& call, const Shown& shown, bool may_block);

  Shared& shared_;
  const std::string table_;
  const RegionId id_;
  const KeyRange range_;
  // These two belong to whoever takes `step_` from kIdle or to kApplying.
  Mirror mirror_;
  std::optional<Mark> goal_;  // The oldest that is still ahead.
  ScannerTable scanners_;

  mutable Mutex mu_;  // No I/O under it.
  std::string primary_address_ ABSL_GUARDED_BY(mu_);
  uint64_t primary_epoch_ ABSL_GUARDED_BY(mu_) = 0;
  Step step_ ABSL_GUARDED_BY(mu_) = Step::kIdle;
  // Only the last call's answer counts.
  uint64_t calls_made_ ABSL_GUARDED_BY(mu_) = 0;
  absl::Status trouble_ ABSL_GUARDED_BY(mu_);
  Shown shown_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
