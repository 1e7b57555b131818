#include "apps/database.h"

#include <utility>

#include "stoa/status.h"

namespace stoa::apps {

void DatabaseOptions::AddTo(Command& command) {
  command
      .Option("--db", address,
              "The database: a folder, stoa://HOST:PORT or zk://QUORUM[/ZNODE]")
      .ValueName("ADDR")
      .Required();
  command.Option("--db-user", open.login.user, "Log in to it as this user")
      .ValueName("NAME");
  command.Secret("--db-password", open.login.password, "That user's password");
  command.Secret("--db-token", open.login.token, "Log in to it with a token");
  command.Option("--db-ca", open.tls.ca, "Use TLS, and trust this authority")
      .ValueName("FILE");
  command
      .Option("--db-certificate", open.tls.certificate,
              "Log in to it with this certificate")
      .ValueName("FILE");
  command.Option("--db-key", open.tls.key, "That certificate's key")
      .ValueName("FILE");
  command.Flag("--db-insecure", open.insecure,
               "Let the login cross the network without TLS");
}

absl::StatusOr<Database> OpenDatabase(const DatabaseOptions& options,
                                      Access access) {
  OpenOptions open = options.open;
  open.create = access == Access::kWrite || access == Access::kLongRunning;
  open.share =
      access == Access::kLongRunning || access == Access::kLongRunningRead;
  return Open(options.address, open);
}

}  // namespace stoa::apps
