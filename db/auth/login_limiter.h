#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"

namespace stoa::auth {

// Paces guesses at passwords: of one user from one address, of one user from
// anywhere, and of any users from one address. The last two spare a user at an
// address that has logged in before, so that a stranger cannot lock it out.
// Times are those of any steady clock. Not thread-safe.
class LoginLimiter {
 public:
  struct Attempt {
    std::string user;
    std::string address;
  };

  // Until the attempt may be checked; zero if it may now.
  absl::Duration Wait(const Attempt& attempt, absl::Duration now) const;
  void NoteFailure(const Attempt& attempt, absl::Duration now);
  void NoteSuccess(const Attempt& attempt);

 private:
  // By what is paced: when its failures will all have been forgiven.
  absl::flat_hash_map<std::string, absl::Duration> clear_at_;
  size_t prune_at_size_ = 0;
  absl::flat_hash_set<std::string> familiar_;
};

}  // namespace stoa::auth
