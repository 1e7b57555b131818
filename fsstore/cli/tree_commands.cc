#include <charconv>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "apps/output.h"
#include "fsstore/cli/commands.h"
#include "fsstore/cli/format.h"
#include "fsstore/cli/opening.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

struct PathArguments : StoreArguments {
  // Runs `act` on each path, or on the root if there is none.
  absl::Status ForEach(
      absl::FunctionRef<absl::Status(const Files&, const Path&)> act) const {
    STOA_ASSIGN_OR_RETURN(std::vector<Path> parsed, ParsePaths(paths));
    if (parsed.empty()) parsed.emplace_back();
    STOA_ASSIGN_OR_RETURN(const Files files, OpenFiles());
    for (const Path& path : parsed) STOA_RETURN_IF_ERROR(act(files, path));
    return absl::OkStatus();
  }

  std::vector<std::string> paths;
};

struct MkdirArguments : PathArguments {
  FolderOptions folder;
};

absl::Status RunMkdir(const MkdirArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const auto paths, ParsePaths(arguments.paths));
  STOA_ASSIGN_OR_RETURN(const Files files,
                        arguments.OpenFiles(arguments.folder.parents ||
                                            paths.front().names().size() == 1));
  for (const Path& path : paths) {
    STOA_RETURN_IF_ERROR(files.MakeFolder(path, arguments.folder).status());
  }
  return absl::OkStatus();
}

struct LsArguments : StoreArguments {
  std::string path = "/";
  bool long_listing = false;
  std::string from;
  std::optional<int64_t> limit;
};

absl::Status RunLs(const LsArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  const auto print = [&](const Info& info) {
    return apps::Print(arguments.long_listing ? LongListing(info)
                                              : NameLine(info.name, info.type));
  };
  STOA_ASSIGN_OR_RETURN(const Info info, files.Stat(path));
  if (!info.is_folder()) return print(info);
  PageOptions options = {arguments.from};
  for (int64_t left = arguments.limit.value_or(INT64_MAX); left > 0;) {
    options.limit = static_cast<int>(std::min<int64_t>(left, options.limit));
    STOA_ASSIGN_OR_RETURN(const PageOf<Info> page, files.List(path, options));
    for (const Info& child : page.items) STOA_RETURN_IF_ERROR(print(child));
    if (!page.next) break;
    left -= std::ssize(page.items);
    options.from = *page.next;
  }
  return absl::OkStatus();
}

absl::Status RunStat(const PathArguments& arguments) {
  absl::string_view separator;
  return arguments.ForEach([&](const Files& files,
                               const Path& path) -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Info info, files.Stat(path));
    STOA_ASSIGN_OR_RETURN(const Info parent,
                          files.Stat(path.is_root() ? path : path.parent()));
    return apps::Print(absl::StrCat(std::exchange(separator, "\n"),
                                    Details(path, info, parent)));
  });
}

struct RmArguments : PathArguments {
  bool recursive = false;
};

absl::Status RunRm(const RmArguments& arguments) {
  return arguments.ForEach(
      [](const Files& files, const Path& path) { return files.Delete(path); });
}

absl::Status RunDu(const PathArguments& arguments) {
  return arguments.ForEach(
      [](const Files& files, const Path& path) -> absl::Status {
        STOA_ASSIGN_OR_RETURN(const Usage usage, files.Measure(path));
        return apps::Print(UsageLine(path, usage));
      });
}

struct FindArguments : PathArguments {
  std::string pattern;
  FindOptions find = {.max_matches = 100'000, .max_visited = INT64_MAX};
};

absl::Status RunFind(const FindArguments& arguments) {
  if (absl::StrContains(arguments.pattern, '/')) {
    return absl::InvalidArgumentError(
        "no name holds a slash; give the pattern first, then the folder");
  }
  return arguments.ForEach([&](const Files& files,
                               const Path& path) -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Matches matches,
                          files.Find(path, arguments.pattern, arguments.find));
    for (const Found& found : matches.items) {
      STOA_RETURN_IF_ERROR(
          apps::Print(NameLine(found.path.text(), found.info.type)));
    }
    if (matches.complete) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        "more names match; narrow the search, or raise --limit");
  });
}

struct ChmodArguments : PathArguments {
  std::string mode;
};

absl::Status RunChmod(const ChmodArguments& arguments) {
  const std::string& text = arguments.mode;
  uint32_t mode = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), mode, 8);
  if (error != std::errc() || end != text.data() + text.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", Shown(text), "' is no mode; give it in octal, such as 640"));
  }
  return arguments.ForEach([&](const Files& files, const Path& path) {
    return files.SetMode(path, mode);
  });
}

struct MoveArguments : StoreArguments {
  std::vector<std::string> paths;  // The last is the target.
  bool force = false;
  bool no_clobber = false;
  bool recursive = false;
};

// Chooses the place of each source as mv and cp do, and calls `act` with it and
// with whether to overwrite what is there.
absl::Status ForEachMove(const MoveArguments& arguments,
                         absl::FunctionRef<absl::StatusOr<Written>(
                             const Files&, const Path&, const Path&, bool)>
                             act) {
  STOA_ASSIGN_OR_RETURN(std::vector<Path> sources, ParsePaths(arguments.paths));
  const Path target = std::move(sources.back());
  sources.pop_back();
  if (sources.empty()) return absl::InvalidArgumentError("give a target too");
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  const absl::Status is_folder = files.List(target, {.limit = 1}).status();
  for (const Path& from : sources) {
    STOA_ASSIGN_OR_RETURN(const Info source, files.Stat(from));
    if (sources.size() > 1 ||
        MustBeFolder(arguments.paths.back(), source.type)) {
      STOA_RETURN_IF_ERROR(is_folder);
    }
    Path to = target;
    if (is_folder.ok() && !from.is_root()) {
      STOA_ASSIGN_OR_RETURN(to, target.Child(source.name));
    }
    const absl::StatusOr<Info> there = files.Stat(to);
    const bool keeps_version =
        !source.is_folder() && there.ok() && !there->is_folder();
    const absl::Status done =
        act(files, from, to,
            arguments.force || (keeps_version && !arguments.no_clobber))
            .status();
    if (absl::IsAlreadyExists(done)) {
      return absl::AlreadyExistsError(
          absl::StrCat(done.message(), "; --force replaces it"));
    }
    STOA_RETURN_IF_ERROR(done);
  }
  return absl::OkStatus();
}

absl::Status RunMv(const MoveArguments& arguments) {
  return ForEachMove(arguments, [](const Files& files, const Path& from,
                                   const Path& to, bool overwrite) {
    return files.Move(from, to, {.overwrite = overwrite});
  });
}

absl::Status RunCp(const MoveArguments& arguments) {
  return ForEachMove(arguments, [](const Files& files, const Path& from,
                                   const Path& to, bool overwrite) {
    return files.Copy(from, to, {.overwrite = overwrite});
  });
}

constexpr char kRecursiveHelp[] = "Changes nothing: a folder always goes whole";

void AddMoveCommand(apps::Command& program, const std::string& name,
                    const std::string& help,
                    absl::Status (*run)(const MoveArguments&)) {
  auto [command, arguments] = AddStoreCommand(program, name, help, run);
  const apps::OptionRules force =
      command
          .Flag("-f,--force", arguments.force,
                "Move what is in the way of a folder, or a folder that is in "
                "the way, to the trash")
          .CommandLineOnly();
  command
      .Flag("-n,--no-clobber", arguments.no_clobber,
            "Give no file a new version")
      .Excludes(force);
  if (name == "cp") {
    command.Flag("-r,-R,--recursive", arguments.recursive, kRecursiveHelp);
  }
  command
      .Option("PATH", arguments.paths,
              "The sources, then their new path or the folder to put them into")
      .Required();
}

struct ShareArguments : StoreArguments {
  std::string path;
  std::vector<std::string> users;
  bool write = false;
  bool remove = false;
};

absl::Status RunShare(const ShareArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  const ShareAccess access =
      arguments.write ? ShareAccess::kWrite : ShareAccess::kRead;
  for (const std::string& user : arguments.users) {
    STOA_RETURN_IF_ERROR(arguments.remove
                             ? files.Unshare(path, user)
                             : files.ShareWith(path, user, access));
  }
  STOA_ASSIGN_OR_RETURN(const std::vector<Share> shares,
                        files.ListShares(path));
  for (const Share& share : shares) {
    STOA_RETURN_IF_ERROR(apps::Print(absl::StrCat(
        Shown(share.user),
        share.access == ShareAccess::kWrite ? " write\n" : " read\n")));
  }
  return absl::OkStatus();
}

}  // namespace

void AddTreeCommands(apps::Command& program) {
  {
    auto [mkdir, arguments] =
        AddStoreCommand(program, "mkdir", "Makes folders.", RunMkdir);
    mkdir.Flag("-p,--parents", arguments.folder.parents,
               "Also make missing parents, and accept a folder that exists");
    mkdir.Option("PATH", arguments.paths, "Such as /reports").Required();
  }
  {
    auto [ls, arguments] =
        AddStoreCommand(program, "ls", "Lists a folder, in name order.", RunLs);
    ls.Flag("-l,--long", arguments.long_listing,
            "Also show mode, owner, size and modification time");
    ls.Option("--from", arguments.from, "Start at this name").ValueName("NAME");
    ls.Option("--limit", arguments.limit, "At most this many").Range(1, 1e15);
    ls.Option("PATH", arguments.path, "A stored folder or file");
  }
  {
    auto [stat, arguments] = AddStoreCommand(
        program, "stat", "Describes files and folders.", RunStat);
    stat.Option("PATH", arguments.paths, "Stored files or folders").Required();
  }
  AddMoveCommand(program, "mv", "Moves or renames files and folders.", RunMv);
  AddMoveCommand(program, "cp", "Copies within the store.", RunCp);
  {
    auto [rm, arguments] = AddStoreCommand(
        program, "rm", "Moves files and folders to the trash.", RunRm);
    rm.Flag("-r,-R,--recursive", arguments.recursive, kRecursiveHelp);
    rm.Option("PATH", arguments.paths, "Stored files or folders").Required();
  }
  {
    auto [du, arguments] =
        AddStoreCommand(program, "du", "Adds up the sizes in a tree.", RunDu);
    du.Option("PATH", arguments.paths, "Stored folders; by default the root");
  }
  {
    auto [find, arguments] = AddStoreCommand(
        program, "find", "Finds names, whatever their letter case.", RunFind);
    find.Option("--limit", arguments.find.max_matches, "At most this many")
        .Range(1, 1e7);
    find.Option("PATTERN", arguments.pattern,
                "Part of a name, or a whole one with * and ?")
        .Required();
    find.Option("PATH", arguments.paths, "Stored folders; by default the root");
  }
  {
    auto [chmod, arguments] = AddStoreCommand(
        program, "chmod", "Sets the mode of files and folders.", RunChmod);
    chmod.Option("MODE", arguments.mode, "In octal, such as 640").Required();
    chmod.Option("PATH", arguments.paths, "Stored files or folders").Required();
  }
  auto [share, arguments] = AddStoreCommand(
      program, "share", "Shares what lies in a home, and lists with whom.",
      RunShare);
  const apps::OptionRules write =
      share.Flag("--write", arguments.write, "Let them change it too");
  share.Flag("--remove", arguments.remove, "End the share").Excludes(write);
  share.Option("PATH", arguments.path, "Such as /home/ann/Reports").Required();
  share.Option("USER", arguments.users, "With whom");
}

}  // namespace stoa::fsstore
