#include "db/master/mandate.h"

#include "db/base/retries.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Long enough for a session to expire and a log to be replayed.
constexpr absl::Duration kPatience = absl::Seconds(30);

}  // namespace

void Mandate::Campaign(const std::string& address) {
  const MutexLock lock(candidacy_mu_);
  address_ = address;
  candidacy_ = cluster_.coordinator.Campaign(address);
}

void Mandate::Resign() {
  resigned_ = true;
  const MutexLock lock(candidacy_mu_);
  candidacy_.reset();
}

absl::Status Mandate::Check() const {
  const MutexLock lock(candidacy_mu_);
  if (candidacy_ == nullptr || candidacy_->term() == 0) {
    return absl::UnavailableError(resigned_ ? "the master is stopping"
                                            : "this master is standing by");
  }
  return cluster_.CheckOneDatabase();
}

absl::Status Mandate::Use(
    absl::FunctionRef<absl::Status(const MetaEditor&)> change) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(Check());
  STOA_ASSIGN_OR_RETURN(const MetaEditor editor, MetaEditor::Claim(catalog_));
  // A claim that was held up can land after those of the next master.
  STOA_RETURN_IF_ERROR(Check());
  return change(editor);
}

absl::Status Mandate::Persist(absl::FunctionRef<absl::Status()> attempt) const {
  for (Retries retries(kPatience);;) {
    absl::Status status = attempt();
    const bool may_pass =
        absl::IsAborted(status) ||
        (absl::IsUnavailable(status) && !cluster_.is_one_process());
    if (!may_pass || IsOver() || !retries.Pause()) return status;
  }
}

bool Mandate::IsOver() const {
  const std::string leader = cluster_.coordinator.MasterAddress();
  const MutexLock lock(candidacy_mu_);
  return resigned_ || (!leader.empty() && leader != address_);
}

}  // namespace stoa
