#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/base/periodic_task.h"
#include "db/base/retry_pause.h"
#include "db/master/assigner.h"
#include "db/master/gardener.h"

namespace stoa {

// What the active master does unasked. Meta's recovery, that of the other
// regions, and all the rest each have a thread, since each waits for the one
// before it. Thread-safe.
class Upkeep {
 public:
  struct Parts {
    const Cluster& cluster;
    const Catalog& catalog;
    Mandate& mandate;
    Assigner& assigner;
    Gardener& gardener;
  };

  explicit Upkeep(Parts parts);
  ~Upkeep() { Stop(); }

  // Removes unused files now, or if that fails soon.
  void Collect();

  // Waits for the work in progress.
  void Stop();

 private:
  // Looks at meta, or at the other tables, when there is cause.
  struct Repairs {
    absl::string_view table;
    std::atomic<bool> urgent = false;
    // The rest is its thread's own.
    RetryPause pause;
    std::string last_complaint;
  };

  // Spaces out work that grows with the cluster, so that it takes a small share
  // of the time.
  class Pace {
   public:
    bool IsDue() const { return Uptime() >= next_; }
    void Took(absl::Duration time) { next_ = Uptime() + 20 * time; }

   private:
    absl::Duration next_;
  };

  // After any change in the cluster.
  void Wake();
  void WatchMeta();
  void Repair(Repairs& repairs);
  void Patrol();
  absl::Status Tend(const Survey& survey);

  const Parts parts_;
  Repairs meta_{kMetaTable};
  Repairs tables_{""};
  std::atomic<bool> patrol_urgent_ = false;
  std::atomic<bool> collection_due_ = false;

  // The patrol's own.
  Pace surveys_;
  Pace collections_;
  size_t garbage_mark_ = 0;
  int patrols_ = 0;
  RetryPause tending_pause_;

  PeriodicTask meta_task_;
  PeriodicTask tables_task_;
  PeriodicTask patrol_task_;
  std::unique_ptr<Subscription> subscription_;
};

}  // namespace stoa
