#include "db/auth/password_checker.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

// Each holds one of its server's threads.
constexpr int kMostWaiting = 128;

}  // namespace

absl::Status PasswordChecker::Check(const LoginLimiter::Attempt& attempt,
                                    const std::string& hash,
                                    absl::string_view password) {
  const Guess guess{attempt, hash, Digest(absl::StrCat(salt_, password))};
  STOA_ASSIGN_OR_RETURN(const Verdict recalled, Recall(guess));
  if (recalled == Verdict::kRight) return absl::OkStatus();
  const absl::Cleanup leave = [this] { --waiting_; };
  if (++waiting_ > kMostWaiting) {
    return absl::UnavailableError("too many logins are waiting");
  }
  return Hash(guess, password, recalled);
}

absl::StatusOr<PasswordChecker::Verdict> PasswordChecker::Recall(
    const Guess& guess) {
  const MutexLock lock(mu_);
  const absl::Duration wait = limiter_.Wait(guess.attempt, Uptime());
  if (wait > absl::ZeroDuration()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("too many failed logins; try again in ",
                     absl::FormatDuration(absl::Ceil(wait, absl::Seconds(1)))));
  }
  const auto known = by_user_.find(guess.attempt.user);
  if (known == by_user_.end() || known->second.hash != guess.hash) {
    return Verdict::kUnknown;
  }
  if (SameSecret(known->second.digest, guess.digest)) {
    limiter_.NoteSuccess(guess.attempt);
    return Verdict::kRight;
  }
  limiter_.NoteFailure(guess.attempt, Uptime());
  return Verdict::kWrong;
}

absl::Status PasswordChecker::Hash(const Guess& guess,
                                   absl::string_view password,
                                   Verdict recalled) {
  const MutexLock hashing(hashing_mu_);
  // Those ahead in the queue may have brought the answer, or used up the tries.
  if (recalled == Verdict::kUnknown) {
    STOA_ASSIGN_OR_RETURN(recalled, Recall(guess));
    if (recalled == Verdict::kRight) return absl::OkStatus();
  }
  // Every failure takes the time of one hash, so none tells who has an account.
  if (guess.hash.empty()) HashPassword(password).IgnoreError();
  const bool right =
      !guess.hash.empty() && PasswordMatches(guess.hash, password);

  const MutexLock lock(mu_);
  if (right) {
    by_user_[guess.attempt.user] = {guess.hash, guess.digest};
    limiter_.NoteSuccess(guess.attempt);
    return absl::OkStatus();
  }
  if (recalled == Verdict::kUnknown) {
    limiter_.NoteFailure(guess.attempt, Uptime());
  }
  // What is no user's name may be a password in the wrong field.
  Log(LogLevel::kWarning, "A login as %s from %s failed",
      guess.hash.empty() ? "an unknown user" : guess.attempt.user,
      guess.attempt.address);
  return absl::UnauthenticatedError("wrong user name or password");
}

}  // namespace stoa::auth
