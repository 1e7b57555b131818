#include "db/auth/account_table.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "db/auth/secrets.h"
#include "db/client/create_table.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

constexpr char kTokenPrefix[] = "stoa1";
constexpr size_t kDigestBytes = 32;
constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

absl::Status Unreadable(const Row& row) {
  return absl::FailedPreconditionError(
      absl::StrCat("the account '", Printable(row.key()),
                   "' has a format that this release cannot read"));
}

bool AddGrant(Cell cell, User& user) {
  const std::pair<absl::string_view, std::string> right_and_scope =
      absl::StrSplit(cell.qualifier(), absl::MaxSplits(' ', 1));
  const absl::StatusOr<Rights> right = ParseRights(right_and_scope.first);
  if (!right.ok()) return false;
  Rights& rights = user.grants[right_and_scope.second];
  rights = rights | *right;
  return true;
}

bool AddToken(Cell cell, std::vector<StoredToken>& tokens) {
  const absl::string_view value = cell.value();
  if (value.size() < sizeof(int64_t) + kDigestBytes) return false;
  const auto millis = LoadBigEndian<int64_t>(value.data());
  const absl::Time expires =
      millis == kNever ? absl::InfiniteFuture() : absl::FromUnixMillis(millis);
  if (expires <= absl::Now()) return true;
  tokens.push_back(
      {{std::string(cell.qualifier()),
        std::string(value.substr(sizeof(int64_t) + kDigestBytes)), expires},
       std::string(value.substr(sizeof(int64_t), kDigestBytes))});
  return true;
}

}  // namespace

std::vector<std::string> GrantColumns(Rights rights, absl::string_view scope) {
  std::vector<std::string> columns;
  for (const auto& [right, name] : kRightNames) {
    if ((rights & right) == right) {
      columns.push_back(absl::StrCat(name, " ", scope));
    }
  }
  return columns;
}

std::optional<Token> Token::Parse(absl::string_view text) {
  const std::vector<std::string> parts =
      absl::StrSplit(text, absl::MaxSplits('.', 3));
  if (parts.size() != 4 || parts[0] != kTokenPrefix) return std::nullopt;
  const absl::StatusOr<std::string> user = Accounts::CanonicalName(parts[3]);
  if (!user.ok() || parts[1].size() > kDigestBytes) return std::nullopt;
  return Token{parts[1], parts[2], *user};
}

std::string Token::ToString() const {
  return absl::StrCat(kTokenPrefix, ".", id, ".", secret, ".", user);
}

// An infinite time becomes kNever.
std::string StoredToken::Encode() const {
  return absl::StrCat(EncodeInt64(absl::ToUnixMillis(expires)), digest, label);
}

absl::StatusOr<std::optional<Account>> Account::Decode(const Row& row) {
  const auto state = row.Value(kAccountFamily, kStateColumn);
  if (state == kRemoved) return std::nullopt;
  if (state != kActive) return Unreadable(row);
  Account account{
      {std::string(row.key())},
      std::string(row.Value(kAccountFamily, kPasswordColumn).value_or(""))};
  for (const Cell cell : row) {
    if ((cell.family() == kGrantFamily && !AddGrant(cell, account.user)) ||
        (cell.family() == kTokenFamily && !AddToken(cell, account.tokens))) {
      return Unreadable(row);
    }
  }
  return account;
}

bool Account::Holds(const Token& token) const {
  const auto stored = std::ranges::find(tokens, token.id, &StoredToken::id);
  return stored != tokens.end() &&
         SameSecret(stored->digest, Digest(token.secret));
}

std::vector<Column> AccountColumns() {
  return {{kAccountFamily}, {kGrantFamily}};
}

absl::StatusOr<Table> AccountTable::Open() {
  {
    const MutexLock lock(mu_);
    if (table_) return *table_;
  }
  STOA_ASSIGN_OR_RETURN(Table table, database_.OpenTable(kAccountsTable));
  const MutexLock lock(mu_);
  table_ = table;
  return table;
}

absl::StatusOr<Table> AccountTable::OpenOrCreate() {
  if (auto table = database_.OpenTable(kAccountsTable);
      !absl::IsNotFound(table.status())) {
    return table;
  }
  STOA_RETURN_IF_ERROR(CreateTableIfMissing(
      database_.admin(),
      {kAccountsTable, {{kAccountFamily}, {kGrantFamily}, {kTokenFamily}}}));
  return Open();
}

absl::StatusOr<std::optional<Account>> AccountTable::Read(
    const std::string& name, std::vector<Column> columns, CallOptions options) {
  const absl::StatusOr<Table> table = Open();
  const absl::StatusOr<std::optional<Row>> row =
      table.ok() ? table->Get(name, {std::move(columns)}, options)
                 : table.status();
  if (absl::IsNotFound(row.status())) return std::nullopt;
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> found, row);
  if (!found) return std::nullopt;
  return Account::Decode(*found);
}

}  // namespace stoa::auth
