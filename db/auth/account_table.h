#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "stoa/accounts.h"

// How accounts are stored: a row for each, as docs/formats.md describes.
namespace stoa::auth {

inline constexpr char kSystemNamespace[] = "stoa";

inline constexpr char kAccountFamily[] = "account";
inline constexpr char kStateColumn[] = "state";
inline constexpr char kActive[] = "1 active";
inline constexpr char kRemoved[] = "1 removed";
inline constexpr char kPasswordColumn[] = "password";
inline constexpr char kGrantFamily[] = "grant";
inline constexpr char kTokenFamily[] = "token";

struct RightName {
  Rights right;
  absl::string_view name;
};
inline constexpr std::array<RightName, 3> kRightNames = {
    {{Rights::kRead, "read"},
     {Rights::kWrite, "write"},
     {Rights::kAdmin, "admin"}}};

// A column for each right, so that grants and revocations never conflict.
std::vector<std::string> GrantColumns(Rights rights, absl::string_view scope);

// What its holder shows.
struct Token {
  static std::optional<Token> Parse(absl::string_view text);
  std::string ToString() const;

  std::string id;
  std::string secret;
  std::string user;
};

// What is kept of it, under its id.
struct StoredToken : TokenInfo {
  std::string Encode() const;

  std::string digest;
};

struct Account {
  // Returns nullopt for a user who was removed. Leaves out expired tokens.
  static absl::StatusOr<std::optional<Account>> Decode(const Row& row);

  bool Holds(const Token& token) const;

  User user;
  std::string password_hash;  // Empty if there is no password.
  std::vector<StoredToken> tokens;
};

// All of an account but its tokens, of which there may be many.
std::vector<Column> AccountColumns();

// Opens kAccountsTable when it is first needed. Thread-safe.
class AccountTable {
 public:
  explicit AccountTable(Database database) : database_(std::move(database)) {}

  // NOT_FOUND if no user was ever added.
  absl::StatusOr<Table> Open() ABSL_LOCKS_EXCLUDED(mu_);
  absl::StatusOr<Table> OpenOrCreate();

  // Returns nullopt if there is no such user. `name` is canonical.
  absl::StatusOr<std::optional<Account>> Read(const std::string& name,
                                              std::vector<Column> columns,
                                              CallOptions options = {});

 private:
  const Database database_;
  Mutex mu_;
  std::optional<Table> table_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::auth
