#include "db/console/rights_commands.h"

#include <memory>
#include <string>

#include "apps/database.h"
#include "apps/output.h"
#include "db/fs/open_file_system.h"
#include "db/node/cluster_secrets.h"
#include "db/node/folder_format.h"
#include "db/node/login_switch.h"
#include "stoa/accounts.h"
#include "stoa/status.h"

namespace stoa::console {
namespace {

struct GrantOptions {
  apps::DatabaseOptions db;
  std::string user;
  std::string rights;
  std::string scope;
};

void AddGrantOptions(apps::Command command, decltype(&Accounts::Grant) change) {
  auto& options = command.Own<GrantOptions>();
  options.db.AddTo(command);
  command.Option("USER", options.user, "Whose rights").Required();
  command
      .Option("RIGHTS", options.rights,
              "read, write, admin or all; several with commas")
      .Required();
  command
      .Option("SCOPE", options.scope,
              "A table, @NAMESPACE, or '*' for the whole database")
      .Required();
  command.OnRun([&options, change]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Rights rights, ParseRights(options.rights));
    STOA_ASSIGN_OR_RETURN(const Database database,
                          apps::OpenDatabase(options.db, apps::Access::kRead));
    return (Accounts(database).*change)(options.user, rights, options.scope);
  });
}

struct RootOptions {
  std::string root;
  FileSystemOptions fs;
};

// These work on the files, so they need no server and no login.
void AddRootOptions(apps::Command command, absl::Status (*run)(FileSystem&)) {
  auto& options = command.Own<RootOptions>();
  command
      .Option("ROOT", options.root, "The data folder, or the cluster's --root")
      .Required();
  command
      .Option("--hadoop-conf", options.fs.hadoop_conf_folder,
              "The folder with core-site.xml and hdfs-site.xml")
      .ValueName("DIR");
  command.OnRun([&options, run]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const std::shared_ptr<FileSystem> fs,
                          OpenFileSystem(options.root, options.fs));
    STOA_RETURN_IF_ERROR(
        WithContext(CheckFolderFormat(*fs), "cannot open " + options.root));
    return run(*fs);
  });
}

absl::Status PrintSwitch(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const bool on, LoginsAreOn(fs));
  return apps::Print(on ? "Logins are on: every caller needs one.\n"
                        : "Logins are off: callers on loopback need none.\n");
}

template <bool kOn>
absl::Status Switch(FileSystem& fs) {
  STOA_RETURN_IF_ERROR(SwitchLogins(fs, kOn));
  return PrintSwitch(fs);
}

absl::Status PrintClusterToken(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const ClusterSecrets secrets, ClusterSecrets::Of(fs));
  return apps::Print(secrets.server_token + "\n");
}

}  // namespace

void AddRightsCommands(apps::Command& program) {
  AddGrantOptions(program.AddCommand("grant", "Gives a user rights"),
                  &Accounts::Grant);
  AddGrantOptions(program.AddCommand("revoke", "Takes back what was granted"),
                  &Accounts::Revoke);

  apps::Command logins =
      program.AddCommand("logins", "Whether callers on loopback must log in");
  AddRootOptions(logins.AddCommand("on", "They must, within two seconds"),
                 Switch<true>);
  AddRootOptions(logins.AddCommand("off", "They need not"), Switch<false>);
  AddRootOptions(logins.AddCommand("status", "Says which"), PrintSwitch);
  AddRootOptions(
      logins.AddCommand("cluster-token",
                        "Prints the token of a cluster's own servers, with "
                        "which to add its first user"),
      PrintClusterToken);
}

}  // namespace stoa::console
