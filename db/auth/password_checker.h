#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/auth/login_limiter.h"
#include "db/auth/secrets.h"
#include "db/base/mutex.h"

namespace stoa::auth {

// Checks passwords at a bounded cost: it remembers the right ones, paces the
// wrong ones, and runs Argon2 for one at a time. Thread-safe.
class PasswordChecker {
 public:
  // `hash` is the user's stored one. An empty one, as for a user who does not
  // exist, fails in the same time and words. Errors are as in Gate::Admit.
  absl::Status Check(const LoginLimiter::Attempt& attempt,
                     const std::string& hash, absl::string_view password)
      ABSL_LOCKS_EXCLUDED(hashing_mu_, mu_);

 private:
  enum class Verdict : uint8_t { kRight, kWrong, kUnknown };
  struct Guess {
    const LoginLimiter::Attempt& attempt;
    const std::string& hash;
    std::string digest;
  };
  struct Remembered {
    std::string hash;
    std::string digest;
  };

  // Counts a wrong guess before anything can show that it was one.
  absl::StatusOr<Verdict> Recall(const Guess& guess) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Hash(const Guess& guess, absl::string_view password,
                    Verdict recalled) ABSL_LOCKS_EXCLUDED(hashing_mu_, mu_);

  const std::string salt_ = RandomHex(16);
  std::atomic<int> waiting_ = 0;
  Mutex hashing_mu_ ABSL_ACQUIRED_BEFORE(mu_);
  Mutex mu_;
  LoginLimiter limiter_ ABSL_GUARDED_BY(mu_);
  absl::flat_hash_map<std::string, Remembered> by_user_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::auth
