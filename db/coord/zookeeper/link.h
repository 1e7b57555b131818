#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "db/base/mutex.h"
#include "db/coord/subscribers.h"
#include "db/coord/zookeeper/address.h"
#include "db/coord/zookeeper/session.h"

namespace stoa::zk {

// One session after another, and what a coordinator shares with its members
// and candidates. One thread calls Connect and Maintain; the rest is
// thread-safe.
class Link {
 public:
  // Safe to run again after a failure, and in any session.
  using Chore = std::function<absl::Status(Znodes&)>;

  Link(Address address, absl::Duration session_timeout)
      : address_(std::move(address)), session_timeout_(session_timeout) {}

  // Opens the first session. Does not wait for a connection.
  absl::Status Connect();
  // Replaces a session that is of no more use, and retries the chores.
  // `servers` is the folder kServers as last seen.
  absl::Status Maintain(Znode::Birth servers, const Patience& patience);

  std::shared_ptr<Session> session() const ABSL_LOCKS_EXCLUDED(mu_);
  // Names the quorum and the base znode.
  absl::Status Explain(const absl::Status& status) const;

  // Tries for a moment, and then leaves the chore to Maintain.
  void Finish(Chore chore) ABSL_LOCKS_EXCLUDED(mu_);

  // Asks for the coordinator's subscribers to be told, on another thread.
  void ReportChange();
  bool TakeChange() { return changed_.exchange(false); }

  // These are told on threads that must not block.
  Subscribers& on_session_change() { return on_session_change_; }
  Subscribers& on_work() { return on_work_; }

 private:
  absl::StatusOr<std::shared_ptr<Session>> Open();
  absl::Status ReplaceIfDead(Znode::Birth servers, const Patience& patience);
  bool SpareProvesDeath(Znode::Birth servers, const Patience& patience);
  absl::Status RetryChores(const Patience& patience) ABSL_LOCKS_EXCLUDED(mu_);
  void Postpone(Chore chore) ABSL_LOCKS_EXCLUDED(mu_);

  const Address address_;
  const absl::Duration session_timeout_;
  Subscribers on_session_change_;
  Subscribers on_work_;
  std::atomic<bool> changed_ = false;

  mutable Mutex mu_;
  std::shared_ptr<Session> session_ ABSL_GUARDED_BY(mu_);
  std::deque<Chore> chores_ ABSL_GUARDED_BY(mu_);
  // Opened while session_ cannot connect, to learn whether anything can.
  std::shared_ptr<Session> spare_;
};

}  // namespace stoa::zk
