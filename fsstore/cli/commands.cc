#include "fsstore/cli/commands.h"

#include <pwd.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "apps/database.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "fsstore/cli/format.h"
#include "fsstore/store/store.h"
#include "fsstore/transfer/get.h"
#include "fsstore/transfer/put.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

std::string UserName() {
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_name : absl::StrCat(geteuid());
}

absl::StatusOr<Store> OpenExisting(const apps::DatabaseOptions& db) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(db, apps::Access::kRead));
  return Store::Open(database);
}

// A mistyped --db must not pass unnoticed. So a command that can only fail in
// an empty store creates none, and one that does create it says so.
absl::StatusOr<Store> OpenToWrite(const apps::DatabaseOptions& db,
                                  bool works_in_empty_store) {
  if (!works_in_empty_store) return OpenExisting(db);
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(db, apps::Access::kWrite));
  absl::StatusOr<Store> existing = Store::Open(database);
  if (!absl::IsNotFound(existing.status())) return existing;
  std::cerr << "fsstore: starting a new file store in " + Shown(db.address) +
                   "\n";
  return Store::OpenOrCreate(database, UserName());
}

absl::StatusOr<std::vector<Path>> ParsePaths(const Arguments& arguments) {
  std::vector<Path> paths;
  for (const std::string& text : arguments.paths) {
    STOA_ASSIGN_OR_RETURN(paths.emplace_back(), Path::Parse(text));
  }
  return paths;
}

// Prints each problem as it is met, and stops cleanly on SIGINT and SIGTERM.
absl::Status RunTransfer(
    absl::string_view command, const Arguments& arguments,
    absl::FunctionRef<absl::StatusOr<TransferSummary>(const TransferOptions&)>
        copy) {
  apps::CatchStopSignals();
  const auto report = [command](const absl::Status& problem) {
    std::cerr << absl::StrCat(
        "fsstore ", command, ": ", problem.message(),
        absl::IsAlreadyExists(problem) ? "; --force replaces it\n" : "\n");
  };
  STOA_ASSIGN_OR_RETURN(const TransferSummary summary,
                        copy({.replace = arguments.force,
                              .on_problem = report,
                              .should_stop = apps::StopRequested}));
  STOA_RETURN_IF_ERROR(apps::Print(SummaryLine(summary)));
  if (summary.problems == 0) return absl::OkStatus();
  return absl::AbortedError(Counted(summary.problems, "item") +
                            " could not be copied");
}

// Runs `print` on each of the paths, which must exist.
absl::Status ForEachPath(
    const Arguments& arguments,
    absl::FunctionRef<absl::Status(const Store&, const Path&, NodeId)> print) {
  STOA_ASSIGN_OR_RETURN(const std::vector<Path> paths, ParsePaths(arguments));
  STOA_ASSIGN_OR_RETURN(const Store store, OpenExisting(arguments.db));
  for (const Path& path : paths) {
    STOA_ASSIGN_OR_RETURN(const Entry entry, store.Find(path));
    STOA_RETURN_IF_ERROR(
        WithContext(print(store, path, entry.id), path.ToString()));
  }
  return absl::OkStatus();
}

absl::Status PrintShortListing(absl::Span<const Entry> entries) {
  for (const Entry& entry : entries) {
    STOA_RETURN_IF_ERROR(apps::Print(ShortListing(entry)));
  }
  return absl::OkStatus();
}

absl::Status PrintLongListing(const Store& store,
                              absl::Span<const Entry> entries) {
  const std::vector<absl::StatusOr<Node>> nodes = store.Stat(entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!nodes[i].ok()) {
      return WithContext(nodes[i].status(), Shown(entries[i].name));
    }
    STOA_RETURN_IF_ERROR(apps::Print(LongListing(*nodes[i])));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunMkdir(const Arguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const std::vector<Path> paths, ParsePaths(arguments));
  const bool needs_no_parent =
      arguments.parents || paths.front().names().size() == 1;
  STOA_ASSIGN_OR_RETURN(const Store store,
                        OpenToWrite(arguments.db, needs_no_parent));
  for (const Path& path : paths) {
    STOA_RETURN_IF_ERROR(arguments.parents
                             ? store.MakeFolders(path, UserName())
                             : store.MakeFolder(path, UserName()));
  }
  return absl::OkStatus();
}

absl::Status RunPut(const Arguments& arguments) {
  // Bad arguments are refused before a database is created for them.
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Source source, Source::Open(arguments.local));
  const bool needs_no_parent =
      path.is_root() || (path.parent().is_root() &&
                         !MustBeFolder(arguments.path, source.info.type));
  STOA_ASSIGN_OR_RETURN(const Store store,
                        OpenToWrite(arguments.db, needs_no_parent));
  return RunTransfer("put", arguments, [&](const TransferOptions& options) {
    return Put(store, source, arguments.path, UserName(), options);
  });
}

absl::Status RunGet(const Arguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Store store, OpenExisting(arguments.db));
  return RunTransfer("get", arguments, [&](const TransferOptions& options) {
    return Get(store, arguments.path, arguments.local, options);
  });
}

absl::Status RunCat(const Arguments& arguments) {
  return ForEachPath(arguments, [](const Store& store, const Path&, NodeId id) {
    const absl::StatusOr<File> file = store.Read(id).get();
    return file.ok() ? apps::Print(file->content) : file.status();
  });
}

absl::Status RunLs(const Arguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.folder));
  STOA_ASSIGN_OR_RETURN(const Store store, OpenExisting(arguments.db));
  STOA_ASSIGN_OR_RETURN(const Entry entry, store.Find(path));
  const auto print = [&](absl::Span<const Entry> entries) {
    return arguments.long_listing ? PrintLongListing(store, entries)
                                  : PrintShortListing(entries);
  };
  if (entry.type == NodeType::kFile) return print({entry});
  return WithContext(store.ForEachPage(entry.id, print), path.ToString());
}

absl::Status RunStat(const Arguments& arguments) {
  absl::string_view separator;
  return ForEachPath(
      arguments,
      [&](const Store& store, const Path& path, NodeId id) -> absl::Status {
        STOA_ASSIGN_OR_RETURN(const Node node, store.Stat(id));
        return apps::Print(
            absl::StrCat(std::exchange(separator, "\n"), Details(path, node)));
      });
}

}  // namespace stoa::fsstore
