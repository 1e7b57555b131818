#include "apps/account_commands.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "apps/database.h"
#include "apps/output.h"
#include "apps/prompt.h"
#include "stoa/accounts.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

struct AccountOptions {
  DatabaseOptions db;
  std::string name;
  bool no_password = false;
  std::string label;
  absl::Duration lifetime = absl::InfiniteDuration();
  std::string token_id;
};

using Action =
    std::function<absl::Status(const Accounts&, const AccountOptions&)>;

AccountOptions& AddOptions(Command& command) {
  auto& options = command.Own<AccountOptions>();
  options.db.AddTo(command);
  command.Option("NAME", options.name, "The user").Required();
  return options;
}

// For the commands that work on a user who exists, and so create no database.
AccountOptions& Define(Command command, Action action) {
  AccountOptions& options = AddOptions(command);
  command.OnRun([&options, action = std::move(action)]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Database database,
                          OpenDatabase(options.db, Access::kRead));
    return action(Accounts(database), options);
  });
  return options;
}

absl::Status AddUser(const AccountOptions& options, const UserHook& added) {
  STOA_ASSIGN_OR_RETURN(const std::string name,
                        Accounts::CanonicalName(options.name));
  // Before the database is opened: a folder is not held while someone types.
  std::optional<std::string> password;
  if (!options.no_password) {
    STOA_ASSIGN_OR_RETURN(password, ReadPassword("Password for " + name));
  }
  STOA_ASSIGN_OR_RETURN(const Database database,
                        OpenDatabase(options.db, Access::kWrite));
  STOA_RETURN_IF_ERROR(Accounts(database).AddUser(name, password));
  if (added) STOA_RETURN_IF_ERROR(added(database, name));
  return Print(absl::StrCat("Added ", name, ".\n"));
}

absl::Status RestoreUser(const AccountOptions& options, const UserHook& added) {
  STOA_ASSIGN_OR_RETURN(const std::string name,
                        Accounts::CanonicalName(options.name));
  STOA_ASSIGN_OR_RETURN(const Database database,
                        OpenDatabase(options.db, Access::kRead));
  STOA_RETURN_IF_ERROR(Accounts(database).RestoreUser(name));
  if (added) STOA_RETURN_IF_ERROR(added(database, name));
  return Print(absl::StrCat(
      "Restored ", name, ", who needs a new password: see `user passwd`.\n"));
}

absl::Status SetPassword(const Accounts& accounts,
                         const AccountOptions& options) {
  STOA_ASSIGN_OR_RETURN(const User user, accounts.FindUser(options.name));
  STOA_ASSIGN_OR_RETURN(const std::string password,
                        ReadPassword("New password for " + user.name));
  STOA_RETURN_IF_ERROR(accounts.SetPassword(user.name, password));
  return Print(absl::StrCat("Changed the password of ", user.name,
                            ", and ended their tokens and sessions.\n"));
}

absl::Status RemoveUser(const Accounts& accounts,
                        const AccountOptions& options) {
  STOA_RETURN_IF_ERROR(accounts.RemoveUser(options.name));
  return Print(absl::StrCat("Removed ", options.name, ".\n"));
}

absl::Status ListUsers(const DatabaseOptions& db) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        OpenDatabase(db, Access::kRead));
  STOA_ASSIGN_OR_RETURN(const std::vector<User> users,
                        Accounts(database).ListUsers());
  for (const User& user : users) {
    std::string line = user.name;
    for (const auto& [scope, rights] : user.grants) {
      absl::StrAppend(&line, "\t", scope, "=", ToString(rights));
    }
    STOA_RETURN_IF_ERROR(Print(line + "\n"));
  }
  return absl::OkStatus();
}

absl::Status CreateToken(const Accounts& accounts,
                         const AccountOptions& options) {
  STOA_ASSIGN_OR_RETURN(
      const std::string token,
      accounts.CreateToken(options.name, options.label, options.lifetime));
  return Print(token + "\n");
}

absl::Status ListTokens(const Accounts& accounts,
                        const AccountOptions& options) {
  STOA_ASSIGN_OR_RETURN(const std::vector<TokenInfo> tokens,
                        accounts.ListTokens(options.name));
  for (const TokenInfo& token : tokens) {
    const std::string expires =
        token.expires == absl::InfiniteFuture()
            ? "never"
            : absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", token.expires,
                               absl::UTCTimeZone());
    STOA_RETURN_IF_ERROR(Print(absl::StrCat(
        token.id, "\texpires ", expires, "\t", Printable(token.label), "\n")));
  }
  return absl::OkStatus();
}

absl::Status RevokeToken(const Accounts& accounts,
                         const AccountOptions& options) {
  STOA_RETURN_IF_ERROR(accounts.RevokeToken(options.name, options.token_id));
  return Print("Revoked the token.\n");
}

void AddTokenCommands(Command token) {
  Command create = token.AddCommand(
      "create", "Prints a new token, which cannot be shown again");
  AccountOptions& options = Define(create, CreateToken);
  create.Option("--label", options.label, "What it is for").ValueName("TEXT");
  create
      .Option("--lifetime", options.lifetime,
              "Such as 30d (default: until it is revoked)")
      .ValueName("TIME");

  Define(token.AddCommand("list", "Lists a user's tokens and sessions"),
         ListTokens);

  Command revoke = token.AddCommand("revoke", "Ends a token or a session");
  revoke
      .Option("ID", Define(revoke, RevokeToken).token_id,
              "As `token list` shows it")
      .Required();
}

}  // namespace

void AddUserCommands(Command& parent, const UserHook& added) {
  Command user = parent.AddCommand("user", "Manages the users");

  Command add = user.AddCommand(
      "add", "Adds a user, with a password from a prompt or standard input");
  AccountOptions& adding = AddOptions(add);
  add.Flag("--no-password", adding.no_password,
           "For a user who logs in by token or certificate")
      .CommandLineOnly();
  add.OnRun([&adding, added] { return AddUser(adding, added); });

  Define(user.AddCommand("passwd", "Sets a user's password"), SetPassword);
  Define(user.AddCommand("remove", "Removes a user; the name stays taken"),
         RemoveUser);

  Command restore = user.AddCommand("restore", "Brings a removed user back");
  restore.OnRun([&restoring = AddOptions(restore), added] {
    return RestoreUser(restoring, added);
  });

  Command list = user.AddCommand("list", "Lists the users and their rights");
  auto& db = list.Own<DatabaseOptions>();
  db.AddTo(list);
  list.OnRun([&db] { return ListUsers(db); });

  AddTokenCommands(parent.AddCommand("token", "Manages the users' tokens"));
}

}  // namespace stoa::apps
