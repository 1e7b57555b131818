#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "apps/database.h"
#include "apps/program.h"
#include "fsstore/store/file_store.h"

// How commands come by their store.
namespace stoa::fsstore {

// Adds --keep-trash, --keep-versions and --max-versions.
void AddRetentionOptions(apps::Command& command, StoreOptions& options);

// What every command on --db has.
struct StoreArguments {
  // A mistyped --db must not pass unnoticed. So a command that can only fail in
  // an empty store creates none, and one that does create it says so.
  absl::StatusOr<FileStore> OpenStore(bool works_in_empty_store = false) const;
  // As the administrator, under the name of the program's user.
  absl::StatusOr<Files> OpenFiles(bool works_in_empty_store = false) const;

  apps::DatabaseOptions db;
  StoreOptions store;
};

// A command with --db, whose further options the caller adds.
template <typename Arguments>
std::pair<apps::Command, Arguments&> AddStoreCommand(
    apps::Command& parent, const std::string& name, const std::string& help,
    absl::Status (*run)(const Arguments&)) {
  apps::Command command = parent.AddCommand(name, help);
  auto& arguments = command.Own<Arguments>();
  arguments.db.AddTo(command);
  command.OnRun([run, &arguments] { return run(arguments); });
  return {command, arguments};
}

absl::StatusOr<std::vector<Path>> ParsePaths(
    const std::vector<std::string>& texts);

}  // namespace stoa::fsstore
