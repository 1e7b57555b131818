#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/catalog/meta_editor.h"
#include "db/master/cluster.h"

namespace stoa {

// A master's right to act, which it has while it leads. Thread-safe.
class Mandate {
 public:
  Mandate(const Cluster& cluster, const Catalog& catalog)
      : cluster_(cluster), catalog_(catalog) {}

  void Campaign(const std::string& address) ABSL_LOCKS_EXCLUDED(candidacy_mu_);
  // Lets another master take over, and ends Persist.
  void Resign() ABSL_LOCKS_EXCLUDED(candidacy_mu_);

  // UNAVAILABLE while the master stands by, and once it is stopping.
  absl::Status Check() const ABSL_LOCKS_EXCLUDED(candidacy_mu_);

  // Runs `change` with no other beside it, under an epoch of its own. So what
  // it reads of meta only regions' owners can change.
  absl::Status Use(absl::FunctionRef<absl::Status(const MetaEditor&)> change)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Repeats `attempt` for a while if it loses a race (ABORTED), or if it needs
  // a server that has yet to be replaced (UNAVAILABLE). Gives up once
  // another master leads, since the caller will have turned to that one.
  absl::Status Persist(absl::FunctionRef<absl::Status()> attempt) const;

 private:
  bool IsOver() const ABSL_LOCKS_EXCLUDED(candidacy_mu_);

  const Cluster& cluster_;
  const Catalog& catalog_;
  std::atomic<bool> resigned_ = false;
  Mutex mu_;  // Held for a whole change.
  mutable Mutex candidacy_mu_;
  std::string address_ ABSL_GUARDED_BY(candidacy_mu_);
  std::unique_ptr<Candidacy> candidacy_ ABSL_GUARDED_BY(candidacy_mu_);
};

}  // namespace stoa
