#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "db/base/mutex.h"
#include "db/coord/coordinator.h"
#include "db/coord/zookeeper/layout.h"
#include "db/coord/zookeeper/link.h"
#include "db/coord/zookeeper/stop_tracker.h"
#include "db/coord/zookeeper_coordinator.h"

namespace stoa::zk {

// Follows the znodes that a role needs, and reports changes to the link. One
// thread calls Refresh and servers_birth; the rest is thread-safe.
class Observer {
 public:
  Observer(Link& link, ZooKeeperOptions::Role role)
      : link_(link), role_(role) {}

  // Calls ZooKeeper only if something has happened, or is due.
  absl::Status Refresh(const Patience& patience);
  Znode::Birth servers_birth() { return listings_[kServers].birth; }

  std::vector<LiveServer> LiveServers() const ABSL_LOCKS_EXCLUDED(mu_);
  std::string MasterAddress() const ABSL_LOCKS_EXCLUDED(mu_);
  std::string MetaAddress() const ABSL_LOCKS_EXCLUDED(mu_);
  bool HasStopped(const std::string& server_name);

 private:
  using Role = ZooKeeperOptions::Role;

  absl::Status Update(Znodes& znodes);
  absl::Status StartOver(Znodes& znodes);
  void TakeEvents(Session& session);
  absl::Status ListStaleFolders(Znodes& znodes);
  void Publish() ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status WatchRenewals(Znodes& znodes);
  absl::Status TrimMarks(Znodes& znodes);

  Link& link_;
  const Role role_;
  StopTracker stops_;  // Empty but for a master.

  uint64_t connection_ = 0;  // The one that the listings were watched on.
  std::map<std::string, Znode> listings_;
  std::set<std::string> stale_;
  std::set<std::string> left_;
  std::vector<std::string> latecomers_;  // Znodes of servers that had stopped.
  std::vector<std::string> old_marks_;

  mutable Mutex mu_;
  std::vector<LiveServer> servers_ ABSL_GUARDED_BY(mu_);
  std::string master_address_ ABSL_GUARDED_BY(mu_);
  std::string meta_address_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::zk
