#include "db/coord/zookeeper/stop_tracker.h"

#include <utility>

#include "db/coord/zookeeper/layout.h"

namespace stoa::zk {
namespace {

// A name that is forgotten and asked for again is waited for again.
constexpr size_t kMostStopped = 16384;

// A server makes its log folder, where a master finds its name, and then joins.
constexpr absl::Duration kTimeToJoin = absl::Seconds(1);

// Allows for the server's clock running slower than ours.
int64_t LeaseEnd(absl::Duration length, int64_t renewed) {
  return After(length * 1.01, renewed);
}

}  // namespace

bool StopTracker::Ask(const std::string& name, int64_t now) {
  const MutexLock lock(mu_);
  if (stopped_.contains(name)) return true;
  if (!present_names_.contains(name)) {
    absent_.try_emplace(name, Absent{After(kTimeToJoin, now), true});
  }
  return false;
}

bool StopTracker::HasStopped(const std::string& name) const {
  const MutexLock lock(mu_);
  return stopped_.contains(name);
}

StopTracker::Absent StopTracker::Depart(const Present& server, int64_t now) {
  if (server.writes == 0) return {LeaseEnd(kLongestLease, now), true};
  return {LeaseEnd(server.lease,
                   server.saw_last_renewal ? server.renewal_seen : now)};
}

void StopTracker::SawListing(const Znode& servers, int64_t now) {
  const MutexLock lock(mu_);
  std::map<std::string, Present> gone = std::exchange(present_, {});
  present_names_.clear();
  uint32_t arrivals = 0;
  for (const Child& child : ChildrenOf(kServers, servers)) {
    const std::string& name = child.fields[0];
    present_names_.insert(name);
    absent_.erase(name);
    if (!present_.insert(gone.extract(child.path)).inserted) {
      present_[child.path].name = name;
      ++arrivals;
    }
  }
  for (const auto& [path, server] : gone) {
    if (!stopped_.contains(server.name) &&
        !present_names_.contains(server.name)) {
      absent_[server.name] = Depart(server, now);
    }
  }
  if (folder_ != servers.birth ||
      servers.child_changes - folder_changes_ != arrivals + gone.size()) {
    unseen_lease_end_ = LeaseEnd(kLongestLease, now);
  }
  folder_ = servers.birth;
  folder_changes_ = servers.child_changes;
}

void StopTracker::SawEvent(const std::string& path, Session::Event event) {
  const MutexLock lock(mu_);
  const auto found = present_.find(path);
  if (found == present_.end()) return;
  Present& server = found->second;
  // A watch fires for the first change only; but after a reconnection it
  // reports a removal and not the writes before it.
  server.saw_last_renewal = event.removed && server.watched_on != 0 &&
                            server.watched_on == event.connection;
  server.watched_on = 0;
}

std::vector<std::string> StopTracker::Unwatched(uint64_t connection) const {
  const MutexLock lock(mu_);
  std::vector<std::string> paths;
  for (const auto& [path, server] : present_) {
    if (server.watched_on != connection) paths.push_back(path);
  }
  return paths;
}

void StopTracker::SawServer(const std::string& path, const Znode& znode,
                            int64_t now) {
  const MutexLock lock(mu_);
  Present& server = present_.at(path);
  if (znode.writes != server.writes) server.renewal_seen = now;
  server.writes = znode.writes;
  server.lease = DecodeLease(znode.data);
  server.watched_on = znode.connection;
  server.saw_last_renewal = false;
}

bool StopTracker::IsDue(const Absent& server, int64_t now) const {
  return now >= server.lease_end &&
         (!server.never_renewed || now >= unseen_lease_end_);
}

std::vector<std::string> StopTracker::Due(int64_t now) const {
  const MutexLock lock(mu_);
  std::vector<std::string> names;
  for (const auto& [name, server] : absent_) {
    if (IsDue(server, now)) names.push_back(name);
  }
  return names;
}

bool StopTracker::Settle(const std::vector<std::string>& barred,
                         const std::set<std::string>& left, int64_t now) {
  const std::set<std::string> cannot_join(barred.begin(), barred.end());
  const MutexLock lock(mu_);
  const size_t waiting = absent_.size();
  for (auto next = absent_.begin(); next != absent_.end();) {
    const auto& [name, server] = *next;
    if (left.contains(name) ||
        (cannot_join.contains(name) && IsDue(server, now))) {
      stopped_.insert(name);
      stop_order_.push_back(name);
      next = absent_.erase(next);
    } else {
      ++next;
    }
  }
  for (; stop_order_.size() > kMostStopped; stop_order_.pop_front()) {
    stopped_.erase(stop_order_.front());
  }
  return absent_.size() != waiting;
}

}  // namespace stoa::zk
