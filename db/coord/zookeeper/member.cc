#include "db/coord/zookeeper/member.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/periodic_task.h"
#include "db/coord/zookeeper/layout.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

constexpr absl::Duration kJoinRetryPause = absl::Milliseconds(20);

std::string NodeOf(const ServerId& server) {
  return PathOf(kServers, {server.name, server.address});
}

// Writes to the server's znode, and returns when the new lease ends. NOT_FOUND
// if the session no longer has that znode.
absl::StatusOr<int64_t> Renew(Znodes& znodes, const std::string& node,
                              absl::Duration length) {
  const int64_t end = After(length);
  STOA_ASSIGN_OR_RETURN(const Znode written,
                        znodes.Set(node, EncodeLease(length)));
  if (written.owner != znodes.session().state().id) {
    return absl::NotFoundError("the server's znode was replaced");
  }
  return end;
}

class Member final : public Membership {
 public:
  Member(Link& link, std::shared_ptr<Session> session, ServerId id,
         int64_t lease_end)
      : link_(link),
        id_(std::move(id)),
        znodes_(std::move(session), patience_),
        length_(LeaseLength(znodes_.session().state().timeout)),
        task_("zk-lease", RenewalPeriod(znodes_.session().state().timeout),
              [this] { Round(); }) {
    lease_.SetEnd(lease_end);
    on_reconnection_ = link_.on_session_change().Add([this] { task_.Wake(); });
  }

  ~Member() override {
    on_reconnection_ = nullptr;
    patience_.End();
    task_.Stop();
    lease_.SetEnd(0);
    link_.Finish([id = id_, flags = flags_](Znodes& znodes) {
      absl::Status marked = znodes.Ensure(PathOf(kStopped, {id.name, kLeft}),
                                          kFormat, Znodes::Kind::kPersistent);
      STOA_RETURN_IF_ERROR(znodes.Remove(NodeOf(id)));
      for (const std::string& flag : flags) {
        STOA_RETURN_IF_ERROR(znodes.Remove(flag));
      }
      return marked;
    });
  }

  const Lease& lease() const override { return lease_; }
  bool lost() const override { return lost_; }

  void SetDraining(bool draining) override {
    const MutexLock lock(mu_);
    draining_ = draining;
    task_.Wake();
  }

  void AnnounceMeta(uint64_t epoch) override {
    const MutexLock lock(mu_);
    meta_epoch_ = std::max(epoch, meta_epoch_.value_or(0));
    task_.Wake();
  }

 private:
  void Round() {
    if (lost_) return;
    const absl::StatusOr<int64_t> end = Renew(znodes_, NodeOf(id_), length_);
    NoteLease();
    if (end.ok()) {
      lease_.SetEnd(*end);
      NoteLease();
      ShowFlags().IgnoreError();  // The next round tries again.
    } else if (absl::IsNotFound(end.status()) ||
               znodes_.session().state().ended) {
      lease_.SetEnd(0);
      lost_ = true;
      link_.ReportChange();
    }
  }

  void NoteLease() {
    const bool holds = lease_.Holds();
    if (std::exchange(held_, holds) != holds) link_.ReportChange();
  }

  std::set<std::string> WantedFlags() const ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    std::set<std::string> wanted;
    if (draining_) wanted.insert(PathOf(kDraining, {id_.name}));
    if (meta_epoch_) {
      wanted.insert(PathOf(kMeta, {id_.name, absl::StrCat(*meta_epoch_)}));
    }
    return wanted;
  }

  // Also brings back one that somebody removed.
  absl::Status ShowFlags() {
    const std::set<std::string> wanted = WantedFlags();
    for (const std::string& flag : wanted) {
      if (!flags_.insert(flag).second && znodes_.Get(flag).ok()) continue;
      STOA_RETURN_IF_ERROR(
          znodes_.Ensure(flag, kFormat, Znodes::Kind::kEphemeral));
    }
    for (const std::string& flag : std::set(flags_)) {
      if (wanted.contains(flag)) continue;
      STOA_RETURN_IF_ERROR(znodes_.Remove(flag));
      flags_.erase(flag);
    }
    return absl::OkStatus();
  }

  Link& link_;
  const ServerId id_;
  Patience patience_;
  Znodes znodes_;
  const absl::Duration length_;
  Lease lease_;
  std::atomic<bool> lost_ = false;

  mutable Mutex mu_;
  bool draining_ ABSL_GUARDED_BY(mu_) = false;
  std::optional<uint64_t> meta_epoch_ ABSL_GUARDED_BY(mu_);

  // The task's own.
  bool held_ = true;
  std::set<std::string> flags_;  // Those in kDraining and kMeta that may exist.

  PeriodicTask task_;
  std::unique_ptr<Subscription> on_reconnection_;
};

// One try at joining, which returns the end of the first lease. `created` says
// whether this or an earlier try may have made the znode.
absl::StatusOr<int64_t> Register(Znodes& znodes, const ServerId& server,
                                 bool& created) {
  const Session::State state = znodes.session().state();
  if (state.connection == 0) return absl::UnavailableError("no answer");
  const std::string node = NodeOf(server);
  const absl::Status status =
      znodes.Create(node, kFormat, Znodes::Kind::kEphemeral).status();
  created |= status.ok() || absl::IsUnavailable(status);
  if (!created || !absl::IsAlreadyExists(status)) STOA_RETURN_IF_ERROR(status);

  // A master bars a name and then looks for its znode. We do the reverse, so
  // at least one of us sees the other.
  for (const char* mark : {kBarred, kLeft}) {
    const absl::Status found =
        znodes.Get(PathOf(kStopped, {server.name, mark})).status();
    if (found.ok()) return absl::AbortedError("that name counts as stopped");
    if (!absl::IsNotFound(found)) return found;
  }
  return Renew(znodes, node, LeaseLength(state.timeout));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Membership>> JoinCluster(Link& link,
                                                        const ServerId& server,
                                                        absl::Duration limit) {
  const Patience patience(limit);
  bool created = false;
  absl::Status status;
  while (true) {
    std::shared_ptr<Session> session = link.session();
    Znodes znodes(session, patience);
    const absl::StatusOr<int64_t> lease_end = Register(znodes, server, created);
    if (lease_end.ok()) {
      return std::make_unique<Member>(link, std::move(session), server,
                                      *lease_end);
    }
    status = lease_end.status();
    // A missing folder is on its way back.
    if (absl::IsNotFound(status)) {
      status = absl::UnavailableError(status.message());
    }
    if (!absl::IsUnavailable(status) || !patience.Lasts()) break;
    absl::SleepFor(kJoinRetryPause);
  }
  if (created) {
    link.Finish([node = NodeOf(server)](Znodes& znodes) {
      return znodes.Remove(node);
    });
  }
  return WithContext(link.Explain(status),
                     absl::StrCat("cannot join as ", server.name));
}

}  // namespace stoa::zk
