#include "apps/account_commands.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "fsstore/cli/commands.h"
#include "fsstore/cli/format.h"
#include "fsstore/cli/opening.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

absl::Status ForEachInTrash(
    const Files& files,
    absl::FunctionRef<absl::Status(const TrashItem&)> visit) {
  for (PageOf<TrashItem> page = {.next = ""}; page.next;) {
    STOA_ASSIGN_OR_RETURN(page, files.ListTrash({*page.next}));
    for (const TrashItem& item : page.items) STOA_RETURN_IF_ERROR(visit(item));
  }
  return absl::OkStatus();
}

absl::Status RunTrashList(const StoreArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  return ForEachInTrash(files, [](const TrashItem& item) {
    return apps::Print(TrashLine(item));
  });
}

struct TrashArguments : StoreArguments {
  std::vector<std::string> items;
};

// An id stays. A path gives the id of what was last deleted there.
absl::StatusOr<std::string> TrashId(const Files& files,
                                    const std::string& item) {
  if (!item.starts_with('/')) return item;
  STOA_ASSIGN_OR_RETURN(const Path given, Path::Parse(item));
  Path path;
  for (const std::string& name : given.names()) {
    STOA_ASSIGN_OR_RETURN(path, std::move(path).Child(*NameKey(name)));
  }
  std::optional<std::string> id;
  STOA_RETURN_IF_ERROR(ForEachInTrash(files, [&](const TrashItem& deleted) {
    if (!id && deleted.path.names() == path.names()) id = deleted.id;
    return absl::OkStatus();
  }));
  if (id) return *id;
  return absl::NotFoundError("the trash holds nothing that was deleted as " +
                             given.ToString());
}

absl::Status RunTrashRestore(const TrashArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  for (const std::string& item : arguments.items) {
    STOA_ASSIGN_OR_RETURN(const std::string id, TrashId(files, item));
    STOA_ASSIGN_OR_RETURN(const Path path, files.Restore(id));
    STOA_RETURN_IF_ERROR(apps::Print("restored as " + path.ToString() + "\n"));
  }
  return absl::OkStatus();
}

absl::Status RunTrashEmpty(const TrashArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const FileStore store, arguments.OpenStore());
  const Files files = store.AsAdministrator();
  if (arguments.items.empty()) STOA_RETURN_IF_ERROR(files.EmptyTrash());
  for (const std::string& item : arguments.items) {
    STOA_ASSIGN_OR_RETURN(const std::string id, TrashId(files, item));
    STOA_RETURN_IF_ERROR(files.Purge(id));
  }
  // To give the space back.
  return store.Upkeep({.expire = false}).status();
}

struct VersionArguments : StoreArguments {
  std::string path;
  std::string version;
};

absl::Status RunVersionsList(const VersionArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  STOA_ASSIGN_OR_RETURN(const auto versions, files.ListVersions(path));
  for (const FileVersion& version : versions) {
    STOA_RETURN_IF_ERROR(apps::Print(VersionLine(version)));
  }
  return absl::OkStatus();
}

absl::Status RunVersionsRestore(const VersionArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  return files.RestoreVersion(path, arguments.version).status();
}

struct CheckArguments : StoreArguments {
  bool quick = false;
};

absl::Status RunCheck(const CheckArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const FileStore store, arguments.OpenStore());
  STOA_ASSIGN_OR_RETURN(const CheckReport report,
                        store.Check({.content = !arguments.quick}));
  for (const std::string& problem : report.problems) {
    STOA_RETURN_IF_ERROR(apps::Print(problem + "\n"));
  }
  STOA_RETURN_IF_ERROR(apps::Print(CheckLine(report)));
  if (report.problems.empty()) return absl::OkStatus();
  return absl::DataLossError("the store is damaged");
}

struct UpkeepArguments : StoreArguments {
  bool compact = false;
};

absl::Status RunUpkeep(const UpkeepArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const FileStore store, arguments.OpenStore());
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const UpkeepReport report,
                        store.Upkeep({arguments.compact, apps::StopRequested}));
  return apps::Print(UpkeepLine(report));
}

absl::Status MakeHome(const Database& database, const std::string& user) {
  STOA_ASSIGN_OR_RETURN(const FileStore store, FileStore::Open(database));
  return store.As(user).status();
}

void AddTrashCommands(apps::Command& program) {
  apps::Command trash = program.AddCommand("trash", "What has been deleted.");
  AddStoreCommand(trash, "list", "Lists it, by home and newest first.",
                  RunTrashList);
  {
    auto [restore, arguments] = AddStoreCommand(
        trash, "restore", "Puts items back, and says where.", RunTrashRestore);
    restore.Option("ITEM", arguments.items, "An id, or the path that it had")
        .Required();
  }
  auto [empty, arguments] =
      AddStoreCommand(trash, "empty", "Removes items for good.", RunTrashEmpty);
  empty.Option("ITEM", arguments.items,
               "An id, or the path that it had; by default all, of every user");
}

void AddVersionCommands(apps::Command& program) {
  apps::Command versions =
      program.AddCommand("versions", "The earlier contents of a file.");
  {
    auto [list, arguments] = AddStoreCommand(
        versions, "list", "Lists them, newest first.", RunVersionsList);
    list.Option("PATH", arguments.path, "A stored file").Required();
  }
  auto [restore, arguments] = AddStoreCommand(
      versions, "restore", "Makes one current, and keeps what it replaces.",
      RunVersionsRestore);
  restore.Option("PATH", arguments.path, "A stored file").Required();
  restore.Option("VERSION", arguments.version, "From `versions list`")
      .Required();
}

}  // namespace

void AddKeepingCommands(apps::Command& program) {
  AddTrashCommands(program);
  AddVersionCommands(program);
  {
    auto [check, arguments] = AddStoreCommand(
        program, "check", "Checks the whole store, even while it is in use.",
        RunCheck);
    check.Flag("--quick", arguments.quick, "Do not read the content of files");
  }
  auto [upkeep, arguments] =
      AddStoreCommand(program, "upkeep",
                      "Expires trash and versions and reclaims space, as "
                      "`serve` does by itself.",
                      RunUpkeep);
  AddRetentionOptions(upkeep, arguments.store);
  upkeep.Option(
      "--abandon-after", arguments.store.abandon_after,
      "Give up uploads and copies that have stood still for this long");
  upkeep.Flag("--compact", arguments.compact,
              "Compact even if little has been freed");
  apps::AddUserCommands(program, MakeHome);
}

}  // namespace stoa::fsstore
