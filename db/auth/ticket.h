#pragma once

#include <atomic>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/protocol/data_service.h"
#include "stoa/rights.h"

namespace stoa::auth {

// The name under which a cluster's servers call each other. No account has it.
inline constexpr char kServerUser[] = "(server)";

// PERMISSION_DENIED for anyone else, also while logins are off.
absl::Status CheckIsServer(const User& user);

// PERMISSION_DENIED unless the user has some right on the table, and so may
// know its schema and where its regions are.
absl::Status CheckMaySee(const User& user, absl::string_view table);

// What a write needs: it reads if it has a condition, increments or appends.
Rights RightsFor(const RowMutation& mutation);

// What the caller on an open connection may do. Thread-safe.
class Ticket final : public Permit {
 public:
  explicit Ticket(User user) { Update(std::move(user)); }

  absl::Status Check(const Call& call, absl::string_view table) const override
      ABSL_LOCKS_EXCLUDED(mu_);

  // An error means that the login no longer holds.
  void Update(absl::StatusOr<User> user) ABSL_LOCKS_EXCLUDED(mu_);
  bool lapsed() const { return lapsed_; }

 private:
  std::atomic<bool> lapsed_ = false;
  std::atomic<bool> has_all_rights_ = false;

  mutable Mutex mu_;
  absl::StatusOr<User> user_ ABSL_GUARDED_BY(mu_);
  // Most calls go to the table of the last one.
  mutable std::string last_table_ ABSL_GUARDED_BY(mu_);
  mutable Rights last_rights_ ABSL_GUARDED_BY(mu_) = Rights::kNone;
};

}  // namespace stoa::auth
