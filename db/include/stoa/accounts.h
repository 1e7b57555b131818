#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/database.h"
#include "stoa/rights.h"

namespace stoa {

// A service that checks its users' logins needs kRead on this table, and one
// that lets them log in to pages kWrite too. kWrite on it leads to every right.
inline constexpr char kAccountsTable[] = "stoa:accounts";

struct TokenInfo {
  std::string id;  // Not secret.
  std::string label;
  absl::Time expires;
};

// The users of a database and of the services on it. A cheap, copyable handle,
// safe to call from many threads. A change holds for the next login, and within
// two seconds for connections that are open. A missing user is NOT_FOUND.
class Accounts {
 public:
  explicit Accounts(Database database);

  // A name has 1 to 64 ASCII letters, digits and "._-@", starts with a letter
  // or a digit, and is kept and compared in lower case.
  static absl::StatusOr<std::string> CanonicalName(absl::string_view name);

  // A password has 8 to 1,024 bytes. A user without one logs in by token or
  // certificate. A new user has no rights. ALREADY_EXISTS if the name is taken,
  // or ever was: what services keep under a name must not pass to a stranger.
  absl::Status AddUser(absl::string_view name,
                       std::optional<absl::string_view> password) const;
  // Also revokes the user's tokens.
  absl::Status SetPassword(absl::string_view name,
                           absl::string_view password) const;
  absl::Status RemoveUser(absl::string_view name) const;
  // Brings a removed user back, with no password, tokens or rights.
  absl::Status RestoreUser(absl::string_view name) const;

  absl::StatusOr<User> FindUser(absl::string_view name) const;
  // Sorted by name.
  absl::StatusOr<std::vector<User>> ListUsers() const;

  // A grant is tied to the scope's name: it may come before the table does, and
  // outlasts it.
  absl::Status Grant(absl::string_view name, Rights rights,
                     absl::string_view scope) const;
  // Takes back what was granted on exactly this scope; NOT_FOUND if nothing
  // was.
  absl::Status Revoke(absl::string_view name, Rights rights,
                      absl::string_view scope) const;

  // Returns the token, of which only a hash is kept. It has its user's rights.
  absl::StatusOr<std::string> CreateToken(
      absl::string_view name, absl::string_view label,
      absl::Duration lifetime = absl::InfiniteDuration()) const;
  absl::StatusOr<std::vector<TokenInfo>> ListTokens(
      absl::string_view name) const;
  absl::Status RevokeToken(absl::string_view name, absl::string_view id) const;
  // The same, given the token itself.
  absl::Status RevokeToken(absl::string_view token) const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace stoa
