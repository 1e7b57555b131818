#include "db/auth/gate.h"

#include <atomic>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/auth/account_table.h"
#include "db/auth/password_checker.h"
#include "db/auth/secrets.h"
#include "db/auth/ticket.h"
#include "db/base/periodic_task.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

constexpr absl::Duration kReviewPeriod = absl::Milliseconds(500);
constexpr CallOptions kBriefly = {.timeout = absl::Seconds(10)};

// What a login rests on: enough to tell later whether it still holds, and
// nothing with which to make it again.
struct Basis {
  auto operator<=>(const Basis&) const = default;

  std::string user;           // Empty for no login.
  std::string password_hash;  // At most one of these two is set.
  std::string token_id;
};

struct Admission {
  Basis basis;
  User user;
};

class AccountGate final : public Gate {
 public:
  AccountGate(Database database, GateOptions options)
      : accounts_(std::move(database)), options_(std::move(options)) {}

  ~AccountGate() override { closing_ = true; }

  absl::StatusOr<User> Admit(const Proof& proof) override {
    STOA_ASSIGN_OR_RETURN(Admission admission, Examine(proof));
    return std::move(admission.user);
  }

  absl::StatusOr<std::shared_ptr<const Ticket>> Issue(
      const Proof& proof) override ABSL_LOCKS_EXCLUDED(mu_) {
    STOA_ASSIGN_OR_RETURN(Admission admission, Examine(proof));
    const MutexLock lock(mu_);
    if (!reviewer_) {
      reviewer_.emplace("stoa-tickets", kReviewPeriod, [this] { Review(); });
    }
    std::weak_ptr<Ticket>& shared = tickets_[admission.basis];
    std::shared_ptr<Ticket> ticket = shared.lock();
    if (ticket == nullptr) shared = ticket = std::make_shared<Ticket>(User());
    ticket->Update(std::move(admission.user));
    return ticket;
  }

  bool NeedsAccounts(const Proof& proof) const override {
    return !IsServer(proof) &&
           !(proof.login.empty() && proof.certified_name.empty());
  }

 private:
  bool IsServer(const Proof& proof) const {
    return !options_.server_token.empty() &&
           SameSecret(proof.login.token, options_.server_token);
  }

  absl::StatusOr<Admission> Examine(const Proof& proof) {
    if (IsServer(proof)) {
      return Admission{{kServerUser},
                       {kServerUser, User::Unrestricted().grants}};
    }
    if (!proof.login.token.empty()) return ByToken(proof.login.token);
    if (!proof.login.empty()) return ByPassword(proof);
    if (!proof.certified_name.empty()) {
      return ByCertificate(proof.certified_name);
    }
    STOA_ASSIGN_OR_RETURN(User user, Anonymous());
    return Admission{{}, std::move(user)};
  }

  absl::StatusOr<User> Anonymous() const {
    bool required = true;
    if (options_.requires_login) {
      STOA_ASSIGN_OR_RETURN(required, options_.requires_login());
    }
    if (!required) return User::Unrestricted();
    return absl::UnauthenticatedError(
        "a login is needed: a user and password, a token or a certificate");
  }

  absl::StatusOr<Admission> ByToken(absl::string_view text) {
    if (const std::optional<Token> token = Token::Parse(text)) {
      const Basis basis{.user = token->user, .token_id = token->id};
      STOA_ASSIGN_OR_RETURN(std::optional<Account> account, Read(basis));
      if (account && account->Holds(*token)) {
        return Admission{basis, std::move(account->user)};
      }
    }
    // Not paced: 256 random bits cannot be guessed.
    return absl::UnauthenticatedError("the token is wrong, revoked or expired");
  }

  absl::StatusOr<Admission> ByPassword(const Proof& proof) {
    Basis basis{Accounts::CanonicalName(proof.login.user).value_or("")};
    STOA_ASSIGN_OR_RETURN(const std::optional<Account> found, Read(basis));
    Account account = found.value_or(Account());
    basis.password_hash = std::move(account.password_hash);
    STOA_RETURN_IF_ERROR(passwords_.Check({basis.user, proof.address},
                                          basis.password_hash,
                                          proof.login.password));
    return Admission{basis, std::move(account.user)};
  }

  absl::StatusOr<Admission> ByCertificate(absl::string_view name) {
    const Basis basis{Accounts::CanonicalName(name).value_or("")};
    STOA_ASSIGN_OR_RETURN(std::optional<Account> account, Read(basis));
    if (account) return Admission{basis, std::move(account->user)};
    return absl::UnauthenticatedError(absl::StrCat(
        "the certificate is for '", Printable(name), "', who has no account"));
  }

  // With the token that `basis` names, if that still holds.
  absl::StatusOr<std::optional<Account>> Read(const Basis& basis) {
    if (basis.user.empty()) return std::nullopt;
    std::vector<Column> columns = AccountColumns();
    columns.push_back({kTokenFamily, basis.token_id});
    auto account = accounts_.Read(basis.user, std::move(columns), kBriefly);
    if (account.ok()) return account;
    return absl::UnavailableError(
        absl::StrCat("cannot check the login: ", account.status().message()));
  }

  absl::StatusOr<User> Current(const Basis& basis) {
    if (basis.user.empty()) return Anonymous();
    STOA_ASSIGN_OR_RETURN(std::optional<Account> account, Read(basis));
    if (!account || (!basis.token_id.empty() && account->tokens.empty()) ||
        (!basis.password_hash.empty() &&
         basis.password_hash != account->password_hash)) {
      return absl::UnauthenticatedError("the login is no longer valid");
    }
    return std::move(account->user);
  }

  // While the accounts cannot be read they cannot be changed either, so
  // tickets stay as they are.
  void Review() ABSL_LOCKS_EXCLUDED(mu_) {
    std::map<Basis, std::weak_ptr<Ticket>> tickets;
    {
      const MutexLock lock(mu_);
      std::erase_if(tickets_,
                    [](const auto& issued) { return issued.second.expired(); });
      tickets = tickets_;
    }
    for (const auto& [basis, issued] : tickets) {
      if (closing_) return;
      if (basis.user == kServerUser) continue;
      absl::StatusOr<User> user = Current(basis);
      if (!user.ok() && !absl::IsUnauthenticated(user.status())) continue;
      if (const auto ticket = issued.lock()) ticket->Update(std::move(user));
    }
  }

  AccountTable accounts_;
  const GateOptions options_;
  PasswordChecker passwords_;
  std::atomic<bool> closing_ = false;

  Mutex mu_;
  // Connections with the same login share one.
  std::map<Basis, std::weak_ptr<Ticket>> tickets_ ABSL_GUARDED_BY(mu_);
  std::optional<PeriodicTask> reviewer_ ABSL_GUARDED_BY(mu_);
};

}  // namespace

std::unique_ptr<Gate> Gate::New(Database database, GateOptions options) {
  return std::make_unique<AccountGate>(std::move(database), std::move(options));
}

}  // namespace stoa::auth
