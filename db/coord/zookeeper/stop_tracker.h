#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "db/base/mutex.h"
#include "db/coord/zookeeper/session.h"

namespace stoa::zk {

// Works out when the lease of a server without a znode must have ended. It
// does not trust that a znode went because its session expired. A renewal was
// sent before we saw it, and none succeeds once the znode is gone, so a lease
// ends within its length of
//   - seeing the last renewal, if an unbroken watch shows that it was the last;
//   - otherwise, finding the znode gone.
// It does no I/O, and takes times from Lease::Now's clock. Thread-safe.
class StopTracker {
 public:
  // Starts the wait for a name that is new to it.
  bool Ask(const std::string& name, int64_t now);
  bool HasStopped(const std::string& name) const;

  void SawListing(const Znode& servers, int64_t now);
  void SawEvent(const std::string& path, Session::Event event);
  // The paths of the servers that have no watch on that connection.
  std::vector<std::string> Unwatched(uint64_t connection) const;
  // After a read that left a watch.
  void SawServer(const std::string& path, const Znode& znode, int64_t now);

  // The names whose leases are over, unless they join after all.
  std::vector<std::string> Due(int64_t now) const;
  // Stops those of `barred` that are still due, by a listing made after they
  // were barred, and the absent ones of `left`. Returns whether there were any.
  bool Settle(const std::vector<std::string>& barred,
              const std::set<std::string>& left, int64_t now);

 private:
  struct Present {
    std::string name;
    uint64_t watched_on = 0;
    int32_t writes = 0;
    absl::Duration lease;
    int64_t renewal_seen = 0;
    bool saw_last_renewal = false;
  };
  struct Absent {
    int64_t lease_end = 0;
    // With no renewal seen, the server may yet have been trying to join.
    bool never_renewed = false;
  };

  static Absent Depart(const Present& server, int64_t now);
  bool IsDue(const Absent& server, int64_t now) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  mutable Mutex mu_;
  std::map<std::string, Present> present_ ABSL_GUARDED_BY(mu_);  // By path.
  std::set<std::string> present_names_ ABSL_GUARDED_BY(mu_);
  std::map<std::string, Absent> absent_ ABSL_GUARDED_BY(mu_);
  std::set<std::string> stopped_ ABSL_GUARDED_BY(mu_);
  std::deque<std::string> stop_order_ ABSL_GUARDED_BY(mu_);

  std::optional<Znode::Birth> folder_ ABSL_GUARDED_BY(mu_);
  uint32_t folder_changes_ ABSL_GUARDED_BY(mu_) = 0;
  // Covers every server that came and went without being in a listing.
  int64_t unseen_lease_end_ ABSL_GUARDED_BY(mu_) = Lease::kForever;
};

}  // namespace stoa::zk
