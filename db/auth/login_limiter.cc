#include "db/auth/login_limiter.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace stoa::auth {
namespace {

constexpr size_t kMostFamiliar = 100'000;

struct Pace {
  std::string key;
  int burst;
  absl::Duration period;  // Forgives one failure.
};

// The first is of the user and the address together.
std::array<Pace, 3> PacesOf(const LoginLimiter::Attempt& attempt) {
  return {
      {{absl::StrCat(attempt.user, " ", attempt.address), 5, absl::Seconds(10)},
       {absl::StrCat("user:", attempt.user), 20, absl::Seconds(10)},
       {absl::StrCat("address:", attempt.address), 50, absl::Seconds(1)}}};
}

}  // namespace

absl::Duration LoginLimiter::Wait(const Attempt& attempt,
                                  absl::Duration now) const {
  absl::Duration wait;
  for (const Pace& pace : PacesOf(attempt)) {
    if (const auto found = clear_at_.find(pace.key); found != clear_at_.end()) {
      wait =
          std::max(wait, found->second - now - (pace.burst - 1) * pace.period);
    }
    if (familiar_.contains(pace.key)) break;
  }
  return wait;
}

void LoginLimiter::NoteFailure(const Attempt& attempt, absl::Duration now) {
  if (clear_at_.size() >= prune_at_size_) {
    absl::erase_if(clear_at_,
                   [now](const auto& paced) { return paced.second <= now; });
    prune_at_size_ = 2 * clear_at_.size();
  }
  for (const Pace& pace : PacesOf(attempt)) {
    absl::Duration& clear_at = clear_at_[pace.key];
    clear_at = std::max(clear_at, now) + pace.period;
    if (familiar_.contains(pace.key)) break;
  }
}

void LoginLimiter::NoteSuccess(const Attempt& attempt) {
  if (familiar_.size() == kMostFamiliar) familiar_.clear();
  familiar_.insert(PacesOf(attempt).front().key);
}

}  // namespace stoa::auth
