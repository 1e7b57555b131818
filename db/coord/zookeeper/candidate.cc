#include "db/coord/zookeeper/candidate.h"

#include <atomic>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "db/base/periodic_task.h"
#include "db/coord/zookeeper/layout.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

// Removes the znodes with that token but `kept`: those of an earlier session,
// or of a create whose answer was lost. Returns the path of the winner.
absl::StatusOr<std::string> RemoveStrays(Znodes& znodes,
                                         const std::string& token,
                                         const std::string& kept) {
  STOA_ASSIGN_OR_RETURN(const Znode listing, znodes.List(kMasters));
  std::string winner;
  for (const Child& child : QueueOf(listing)) {
    if (child.fields[1] == token && child.path != kept) {
      STOA_RETURN_IF_ERROR(znodes.Remove(child.path));
    } else if (winner.empty()) {
      winner = child.path;
    }
  }
  return winner;
}

class Candidate final : public Candidacy {
 public:
  Candidate(Link& link, Subscribers& on_view_change, std::string address)
      : link_(link),
        address_(std::move(address)),
        token_(
            absl::StrCat(absl::Hex(absl::Uniform<uint64_t>(absl::BitGen())))),
        task_("zk-election", RenewalPeriod(link.session()->state().timeout),
              [this] { Round(); }) {
    for (Subscribers* source : {&on_view_change, &link.on_session_change()}) {
      subscriptions_.push_back(source->Add([this] { task_.Wake(); }));
    }
    task_.Wake();
  }

  ~Candidate() override {
    subscriptions_.clear();
    patience_.End();
    task_.Stop();
    link_.Finish([token = token_](Znodes& znodes) {
      STOA_RETURN_IF_ERROR(znodes.Sync());
      const absl::Status status = RemoveStrays(znodes, token, "").status();
      return absl::IsNotFound(status) ? absl::OkStatus() : status;
    });
  }

  uint64_t term() const override { return reign_.Holds() ? wins_.load() : 0; }

 private:
  void Round() {
    Znodes znodes(link_.session(), patience_);
    const Session::State state = znodes.session().state();
    if (state.ended || state.id != session_id_) LosePlace();
    session_id_ = state.id;
    if (state.connection != 0 &&
        absl::IsNotFound(KeepPlace(znodes, state.timeout))) {
      LosePlace();
    }
    const uint64_t now = term();
    if (std::exchange(reported_term_, now) != now) link_.ReportChange();
  }

  absl::Status KeepPlace(Znodes& znodes, absl::Duration session_timeout) {
    if (node_.empty()) {
      STOA_ASSIGN_OR_RETURN(
          const Znode created,
          znodes.Create(PathOf(kMasters, {address_, token_, ""}), kFormat,
                        Znodes::Kind::kEphemeralSequential));
      node_ = created.path;
    }
    // Only a write shows that the session lives.
    const int64_t end = After(LeaseLength(session_timeout));
    STOA_RETURN_IF_ERROR(znodes.Set(node_, kFormat).status());
    STOA_ASSIGN_OR_RETURN(const std::string winner,
                          RemoveStrays(znodes, token_, node_));
    if (winner == node_ && !reign_.Holds()) ++wins_;
    reign_.SetEnd(winner == node_ ? end : 0);
    return absl::OkStatus();
  }

  void LosePlace() {
    reign_.SetEnd(0);
    node_.clear();
  }

  Link& link_;
  const std::string address_;
  const std::string token_;
  Patience patience_;
  Lease reign_;
  std::atomic<uint64_t> wins_ = 0;

  // The task's own.
  int64_t session_id_ = 0;
  std::string node_;
  uint64_t reported_term_ = 0;

  PeriodicTask task_;
  std::vector<std::unique_ptr<Subscription>> subscriptions_;
};

}  // namespace

std::unique_ptr<Candidacy> EnterElection(Link& link,
                                         Subscribers& on_view_change,
                                         const std::string& address) {
  return std::make_unique<Candidate>(link, on_view_change, address);
}

}  // namespace stoa::zk
