#include "db/coord/zookeeper/link.h"

#include "absl/strings/str_cat.h"
#include "db/coord/zookeeper/layout.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

constexpr absl::Duration kChorePatience = absl::Milliseconds(500);
constexpr size_t kMostChores = 1024;

bool HasLasted(const Session::State& state, absl::Duration length) {
  return Lease::Now() > After(length, state.since);
}

}  // namespace

absl::Status Link::Connect() {
  STOA_ASSIGN_OR_RETURN(std::shared_ptr<Session> first, Open());
  const MutexLock lock(mu_);
  session_ = std::move(first);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Session>> Link::Open() {
  return Session::Open(address_, session_timeout_,
                       {.state_changed =
                            [this] {
                              on_session_change_.Notify();
                              on_work_.Notify();
                            },
                        .watch_fired = [this] { on_work_.Notify(); }});
}

std::shared_ptr<Session> Link::session() const {
  const MutexLock lock(mu_);
  return session_;
}

absl::Status Link::Explain(const absl::Status& status) const {
  return WithContext(status, absl::StrCat("ZooKeeper at ", address_.Quorum(),
                                          ", znode ", address_.base));
}

absl::Status Link::Maintain(Znode::Birth servers, const Patience& patience) {
  STOA_RETURN_IF_ERROR(ReplaceIfDead(servers, patience));
  return RetryChores(patience);
}

// A wiped ZooKeeper hangs up on a session that has seen later transactions,
// and never says that it expired. To the library that looks like an outage,
// which a session survives. Only a new session tells the two apart.
absl::Status Link::ReplaceIfDead(Znode::Birth servers,
                                 const Patience& patience) {
  const std::shared_ptr<Session> old = session();
  const Session::State state = old->state();
  if (!state.ended &&
      (state.connection != 0 || !HasLasted(state, state.timeout / 6))) {
    spare_ = nullptr;
    return absl::OkStatus();
  }
  if (spare_ != nullptr) {
    // Starting over also looks the hosts up again.
    const Session::State spare = spare_->state();
    if (spare.ended ||
        (spare.connection == 0 && HasLasted(spare, spare.timeout))) {
      spare_ = nullptr;
    }
  }
  if (spare_ == nullptr) {
    STOA_ASSIGN_OR_RETURN(spare_, Open());
  }
  if (!state.ended &&
      (!SpareProvesDeath(servers, patience) || old->state().connection != 0)) {
    return absl::OkStatus();
  }

  old->End();
  {
    const MutexLock lock(mu_);
    session_ = std::move(spare_);
  }
  on_session_change_.Notify();
  if (state.id != 0) {
    Log(LogLevel::kInfo, "ZooKeeper session %#x %s; going on in a new one",
        state.id, state.ended ? "expired" : "is no longer accepted");
  }
  return absl::OkStatus();
}

bool Link::SpareProvesDeath(Znode::Birth servers, const Patience& patience) {
  const Session::State spare = spare_->state();
  if (spare.connection == 0) return false;
  // ZooKeeper has been up for long enough to expire the old session.
  if (HasLasted(spare, spare.timeout)) return true;
  Znodes znodes(spare_, patience);
  if (!znodes.Sync().ok()) return false;
  const absl::StatusOr<Znode> found = znodes.Get(kServers);
  return found.ok() ? found->birth != servers
                    : absl::IsNotFound(found.status());
}

void Link::Finish(Chore chore) {
  const Patience patience(kChorePatience);
  Znodes znodes(session(), patience);
  if (!chore(znodes).ok()) Postpone(std::move(chore));
}

void Link::Postpone(Chore chore) {
  const MutexLock lock(mu_);
  if (chores_.size() == kMostChores) chores_.pop_front();
  chores_.push_back(std::move(chore));
}

absl::Status Link::RetryChores(const Patience& patience) {
  std::deque<Chore> chores;
  {
    const MutexLock lock(mu_);
    chores.swap(chores_);
  }
  Znodes znodes(session(), patience);
  absl::Status first_failure;
  for (Chore& chore : chores) {
    const absl::Status status = chore(znodes);
    if (!status.ok()) Postpone(std::move(chore));
    first_failure.Update(status);
  }
  return first_failure;
}

void Link::ReportChange() {
  changed_ = true;
  on_work_.Notify();
}

}  // namespace stoa::zk
