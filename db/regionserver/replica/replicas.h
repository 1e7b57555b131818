#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/protocol/transport.h"
#include "db/regionserver/replica/feed.h"
#include "db/regionserver/replica/secondary.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// A region server's part in replication: the secondaries that it hosts, and the
// feeds of those of its regions that have any. An empty name stands for every
// table. Thread-safe.
class Replicas {
 public:
  Replicas(ServerState& server, Transport& peers, std::string server_name);
  ~Replicas() { Stop(); }

  // Opens and drops secondaries to match `entries`, all that meta has under
  // that name. One call at a time, here and in Lead.
  void Follow(absl::string_view table, const std::vector<TableEntry>& entries)
      ABSL_LOCKS_EXCLUDED(mu_);
  // Starts and ends the feeds of the regions in `entries` that are served here.
  void Lead(const std::vector<TableEntry>& entries) ABSL_LOCKS_EXCLUDED(mu_);

  // Runs and finishes a call to a ReplicaId. Returns false, and does nothing,
  // if that would block.
  bool Run(Call& call, bool may_block) ABSL_LOCKS_EXCLUDED(mu_);

  void Report(absl::string_view table, std::vector<RegionReport>& to) const
      ABSL_LOCKS_EXCLUDED(mu_);

  // Drops them all, and takes no more.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  void Tend() ABSL_LOCKS_EXCLUDED(mu_);
  void EndFeed(RegionId region) ABSL_EXCLUSIVE_LOCKS_REQUIRED(leading_mu_)
      ABSL_LOCKS_EXCLUDED(mu_);
  std::shared_ptr<Feed> FindFeed(RegionId region) const
      ABSL_LOCKS_EXCLUDED(mu_);
  std::shared_ptr<Secondary> FindSecondary(RegionId id) const
      ABSL_LOCKS_EXCLUDED(mu_);

  ServerState& server_;
  Feed::Shared for_feeds_;
  Secondary::Shared for_secondaries_;

  // Held while a feed starts or ends, so that a region never has two. Taken
  // before `mu_`.
  Mutex leading_mu_;
  std::atomic<bool> stopped_ = false;

  mutable Mutex mu_;
  std::map<RegionId, std::shared_ptr<Feed>> feeds_ ABSL_GUARDED_BY(mu_);
  std::map<RegionId, std::shared_ptr<Secondary>> secondaries_
      ABSL_GUARDED_BY(mu_);

  PeriodicTask rounds_;
};

}  // namespace stoa
