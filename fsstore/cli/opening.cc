#include "fsstore/cli/opening.h"

#include <pwd.h>
#include <unistd.h>

#include <iostream>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// For a database in a folder. A command passes each byte once, so it gains
// nothing from large MemStores or a large cache.
constexpr int64_t kMemoryBytes = 64 << 20;

std::string UserName() {
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_name : absl::StrCat(geteuid());
}

}  // namespace

void AddRetentionOptions(apps::Command& command, StoreOptions& options) {
  command.Option("--keep-trash", options.keep_trash,
                 "How long what is deleted can be restored. The store "
                 "remembers it; at first 30d");
  command.Option("--keep-versions", options.keep_versions,
                 "How long a content that was replaced can be restored. The "
                 "store remembers it; at first 30d");
  command
      .Option("--max-versions", options.max_versions,
              "How many earlier contents a file keeps. The store remembers it; "
              "at first 100")
      .Range(0, 1000);
}

absl::StatusOr<FileStore> StoreArguments::OpenStore(
    bool works_in_empty_store) const {
  apps::DatabaseOptions lean = db;
  if (lean.open.memory_bytes == 0) lean.open.memory_bytes = kMemoryBytes;
  STOA_ASSIGN_OR_RETURN(
      const Database database,
      apps::OpenDatabase(lean, works_in_empty_store ? apps::Access::kWrite
                                                    : apps::Access::kRead));
  StoreOptions options = store;
  options.create = false;
  absl::StatusOr<FileStore> existing = FileStore::Open(database, options);
  if (!works_in_empty_store || !absl::IsNotFound(existing.status())) {
    return existing;
  }
  std::cerr << "fsstore: starting a new file store in " + Shown(db.address) +
                   "\n";
  return FileStore::Open(database, store);
}

absl::StatusOr<Files> StoreArguments::OpenFiles(
    bool works_in_empty_store) const {
  STOA_ASSIGN_OR_RETURN(const FileStore opened,
                        OpenStore(works_in_empty_store));
  return opened.AsAdministrator(UserName());
}

absl::StatusOr<std::vector<Path>> ParsePaths(
    const std::vector<std::string>& texts) {
  std::vector<Path> paths;
  for (const std::string& text : texts) {
    STOA_ASSIGN_OR_RETURN(paths.emplace_back(), Path::Parse(text));
  }
  return paths;
}

}  // namespace stoa::fsstore
