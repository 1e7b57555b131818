#include "stoa/accounts.h"

#include <algorithm>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/auth/account_table.h"
#include "db/auth/secrets.h"
#include "db/model/table_name.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using auth::kAccountFamily;
using auth::kStateColumn;

constexpr size_t kNameBytes = 64;
constexpr size_t kLeastPasswordBytes = 8;
constexpr size_t kMostPasswordBytes = 1024;
constexpr size_t kLabelBytes = 256;
constexpr size_t kTokenIdBytes = 6;
constexpr size_t kTokenSecretBytes = 32;

absl::Status NoSuchUser(absl::string_view name) {
  return absl::NotFoundError(absl::StrCat("there is no user '", name, "'"));
}

absl::StatusOr<std::string> HashNewPassword(absl::string_view password) {
  if (password.size() < kLeastPasswordBytes ||
      password.size() > kMostPasswordBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a password must have ", kLeastPasswordBytes, " to ",
                     kMostPasswordBytes, " bytes"));
  }
  return auth::HashPassword(password);
}

absl::StatusOr<std::string> CanonicalScope(absl::string_view scope) {
  if (scope == kWholeDatabase) return std::string(scope);
  if (!absl::StartsWith(scope, "@")) return CanonicalTableName(scope);
  STOA_RETURN_IF_ERROR(ValidateNamespace(scope.substr(1)));
  return std::string(scope);
}

}  // namespace

class Accounts::Impl : public auth::AccountTable {
 public:
  using AccountTable::AccountTable;

  absl::StatusOr<auth::Account> Find(absl::string_view name,
                                     std::vector<Column> columns) {
    STOA_ASSIGN_OR_RETURN(const std::string key, CanonicalName(name));
    STOA_ASSIGN_OR_RETURN(std::optional<auth::Account> account,
                          Read(key, std::move(columns)));
    if (!account) return NoSuchUser(key);
    return *std::move(account);
  }

  // NOT_FOUND unless the account is in this state.
  absl::Status Change(absl::string_view name,
                      absl::FunctionRef<void(RowMutation&)> edit,
                      const char* state = auth::kActive) {
    STOA_ASSIGN_OR_RETURN(const std::string key, CanonicalName(name));
    RowMutation change(key);
    change.IfEquals(kAccountFamily, kStateColumn, state);
    edit(change);
    const absl::StatusOr<Table> table = Open();
    absl::Status status =
        table.ok() ? table->Apply(std::move(change)) : table.status();
    if (absl::IsAborted(status) || absl::IsNotFound(status)) {
      return NoSuchUser(key);
    }
    return status;
  }
};

Accounts::Accounts(Database database)
    : impl_(std::make_shared<Impl>(std::move(database))) {}

absl::StatusOr<std::string> Accounts::CanonicalName(absl::string_view name) {
  const auto is_allowed = [](char each) {
    return absl::ascii_isalnum(each) || absl::StrContains("._-@", each);
  };
  if (name.empty() || name.size() > kNameBytes ||
      !absl::ascii_isalnum(name.front()) ||
      !std::ranges::all_of(name, is_allowed)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a user's name must have 1 to ", kNameBytes,
        " ASCII letters, digits and '._-@', and start with a letter or digit"));
  }
  return absl::AsciiStrToLower(name);
}

absl::Status Accounts::AddUser(
    absl::string_view name, std::optional<absl::string_view> password) const {
  STOA_ASSIGN_OR_RETURN(const std::string key, CanonicalName(name));
  RowMutation add(key);
  add.IfAbsent(kAccountFamily, kStateColumn)
      .Set(kAccountFamily, kStateColumn, auth::kActive);
  if (password) {
    STOA_ASSIGN_OR_RETURN(std::string hash, HashNewPassword(*password));
    add.Set(kAccountFamily, auth::kPasswordColumn, std::move(hash));
  }
  STOA_ASSIGN_OR_RETURN(const Table table, impl_->OpenOrCreate());
  STOA_ASSIGN_OR_RETURN(const WriteResult result, table.Mutate(std::move(add)));
  if (result.applied) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat(
      "user '", key,
      absl::IsNotFound(FindUser(key).status())
          ? "' was removed; restore that user, or choose another name"
          : "' exists already"));
}

absl::Status Accounts::SetPassword(absl::string_view name,
                                   absl::string_view password) const {
  STOA_ASSIGN_OR_RETURN(const std::string hash, HashNewPassword(password));
  return impl_->Change(name, [&](RowMutation& change) {
    change.Set(kAccountFamily, auth::kPasswordColumn, hash)
        .DeleteFamily(auth::kTokenFamily);
  });
}

absl::Status Accounts::RemoveUser(absl::string_view name) const {
  return impl_->Change(name, [](RowMutation& change) {
    change.DeleteRow().Set(kAccountFamily, kStateColumn, auth::kRemoved);
  });
}

absl::Status Accounts::RestoreUser(absl::string_view name) const {
  if (FindUser(name).ok()) return absl::OkStatus();
  return impl_->Change(
      name,
      [](RowMutation& change) {
        change.Set(kAccountFamily, kStateColumn, auth::kActive);
      },
      auth::kRemoved);
}

absl::StatusOr<User> Accounts::FindUser(absl::string_view name) const {
  STOA_ASSIGN_OR_RETURN(auth::Account account,
                        impl_->Find(name, auth::AccountColumns()));
  return std::move(account.user);
}

absl::StatusOr<std::vector<User>> Accounts::ListUsers() const {
  std::vector<User> users;
  const absl::StatusOr<Table> table = impl_->Open();
  if (absl::IsNotFound(table.status())) return users;
  STOA_RETURN_IF_ERROR(table.status());
  for (const auto& row : table->Scan({.columns = auth::AccountColumns()})) {
    STOA_RETURN_IF_ERROR(row.status());
    STOA_ASSIGN_OR_RETURN(auto account, auth::Account::Decode(*row));
    if (account) users.push_back(std::move(account->user));
  }
  return users;
}

absl::Status Accounts::Grant(absl::string_view name, Rights rights,
                             absl::string_view scope) const {
  STOA_ASSIGN_OR_RETURN(const std::string on, CanonicalScope(scope));
  return impl_->Change(name, [&](RowMutation& change) {
    for (std::string& column : auth::GrantColumns(rights, on)) {
      change.Set(auth::kGrantFamily, std::move(column), "");
    }
  });
}

absl::Status Accounts::Revoke(absl::string_view name, Rights rights,
                              absl::string_view scope) const {
  STOA_ASSIGN_OR_RETURN(const std::string on, CanonicalScope(scope));
  STOA_ASSIGN_OR_RETURN(User user, FindUser(name));
  if ((user.grants[on] & rights) == Rights::kNone) {
    return absl::NotFoundError(absl::StrCat("user '", user.name,
                                            "' has no grant of '",
                                            ToString(rights), "' on ", on));
  }
  return impl_->Change(name, [&](RowMutation& change) {
    for (std::string& column : auth::GrantColumns(rights, on)) {
      change.DeleteColumn(auth::kGrantFamily, std::move(column));
    }
  });
}

absl::StatusOr<std::string> Accounts::CreateToken(
    absl::string_view name, absl::string_view label,
    absl::Duration lifetime) const {
  if (label.size() > kLabelBytes || lifetime < absl::Seconds(1)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a token lasts at least a second, and its label has at most ",
        kLabelBytes, " bytes"));
  }
  STOA_ASSIGN_OR_RETURN(std::string user, CanonicalName(name));
  const auth::Token token{auth::RandomHex(kTokenIdBytes),
                          auth::RandomHex(kTokenSecretBytes), std::move(user)};
  const auth::StoredToken stored{
      {token.id, std::string(label), absl::Now() + lifetime},
      auth::Digest(token.secret)};
  STOA_RETURN_IF_ERROR(impl_->Change(name, [&](RowMutation& change) {
    change.Set(auth::kTokenFamily, token.id, stored.Encode());
    if (lifetime != absl::InfiniteDuration()) change.ExpireAfter(lifetime);
  }));
  return token.ToString();
}

absl::StatusOr<std::vector<TokenInfo>> Accounts::ListTokens(
    absl::string_view name) const {
  STOA_ASSIGN_OR_RETURN(const auth::Account account,
                        impl_->Find(name, /*columns=*/{}));
  return std::vector<TokenInfo>(account.tokens.begin(), account.tokens.end());
}

absl::Status Accounts::RevokeToken(absl::string_view name,
                                   absl::string_view id) const {
  STOA_ASSIGN_OR_RETURN(const std::vector<TokenInfo> tokens, ListTokens(name));
  if (std::ranges::count(tokens, id, &TokenInfo::id) == 0) {
    // The id is not repeated: it may be a whole token, given by mistake.
    return absl::NotFoundError(
        absl::StrCat("user '", name, "' has no token with that id"));
  }
  return impl_->Change(name, [id](RowMutation& change) {
    change.DeleteColumn(auth::kTokenFamily, std::string(id));
  });
}

absl::Status Accounts::RevokeToken(absl::string_view token) const {
  if (const std::optional<auth::Token> shown = auth::Token::Parse(token)) {
    STOA_ASSIGN_OR_RETURN(const auth::Account account,
                          impl_->Find(shown->user, /*columns=*/{}));
    if (account.Holds(*shown)) return RevokeToken(shown->user, shown->id);
  }
  return absl::NotFoundError("there is no such token");
}

}  // namespace stoa
