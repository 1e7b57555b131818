#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "apps/output.h"
#include "apps/progress.h"
#include "apps/shutdown.h"
#include "fsstore/cli/commands.h"
#include "fsstore/cli/format.h"
#include "fsstore/cli/opening.h"
#include "fsstore/transfer/get.h"
#include "fsstore/transfer/put.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

struct TransferArguments : StoreArguments {
  std::string path;
  std::string local;
  bool force = false;
  bool no_clobber = false;
};

// What a transfer is in either direction.
struct Direction {
  absl::string_view command;
  IfExists if_exists;
  absl::FunctionRef<int64_t()> total_bytes;  // Takes a walk of the tree.
  absl::FunctionRef<absl::StatusOr<TransferSummary>(const TransferOptions&)>
      copy;
};

// Prints each problem as it is met, and stops cleanly on SIGINT and SIGTERM.
absl::StatusOr<TransferSummary> Watch(const Direction& direction) {
  apps::Progress progress({.label = std::string(direction.command)});
  if (isatty(STDERR_FILENO) != 0) progress.SetTotal(direction.total_bytes());
  apps::CatchStopSignals();
  const auto report = [&](const absl::Status& problem) {
    progress.Clear();
    std::cerr << absl::StrCat(
        "fsstore ", direction.command, ": ", problem.message(),
        absl::IsAlreadyExists(problem) ? "; --force replaces it\n" : "\n");
  };
  return direction.copy(
      {.if_exists = direction.if_exists,
       .on_problem = report,
       .on_progress = [&](int64_t bytes) { progress.Add(bytes); },
       .should_stop = apps::StopRequested});
}

absl::Status RunTransfer(const Direction& direction) {
  STOA_ASSIGN_OR_RETURN(const TransferSummary summary, Watch(direction));
  STOA_RETURN_IF_ERROR(apps::Print(SummaryLine(summary)));
  if (summary.problems == 0) return absl::OkStatus();
  return absl::AbortedError(Counted(summary.problems, "item") +
                            " could not be copied");
}

// As far as it can be read.
int64_t LocalBytes(const std::string& folder) {
  namespace fs = std::filesystem;
  int64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry->is_symlink(error) || !entry->is_regular_file(error)) continue;
    const uintmax_t size = entry->file_size(error);
    if (!error) bytes += static_cast<int64_t>(size);
  }
  return bytes;
}

absl::Status RunPut(const TransferArguments& arguments) {
  // Bad arguments are refused before a database is created for them.
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Source source, Source::Open(arguments.local));
  const bool needs_no_parent =
      path.is_root() || (path.parent().is_root() &&
                         !MustBeFolder(arguments.path, source.info.type));
  STOA_ASSIGN_OR_RETURN(const Files files,
                        arguments.OpenFiles(needs_no_parent));
  const auto total_bytes = [&] {
    return source.info.type == NodeType::kFile ? source.info.size
                                               : LocalBytes(arguments.local);
  };
  const auto put = [&](const TransferOptions& options) {
    return Put(files, source, arguments.path, options);
  };
  const IfExists usually =
      arguments.no_clobber ? IfExists::kKeep : IfExists::kUpdate;
  return RunTransfer({"put", arguments.force ? IfExists::kReplace : usually,
                      total_bytes, put});
}

absl::Status RunGet(const TransferArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(arguments.path));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  const auto total_bytes = [&] {
    return files.Measure(path).value_or(Usage()).bytes;
  };
  const auto get = [&](const TransferOptions& options) {
    return Get(files, arguments.path, arguments.local, options);
  };
  return RunTransfer({"get",
                      arguments.force ? IfExists::kReplace : IfExists::kKeep,
                      total_bytes, get});
}

struct CatArguments : StoreArguments {
  std::vector<std::string> paths;
  int64_t offset = 0;
  std::optional<int64_t> length;
  ReadOptions read;
};

absl::Status RunCat(const CatArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const auto paths, ParsePaths(arguments.paths));
  STOA_ASSIGN_OR_RETURN(const Files files, arguments.OpenFiles());
  for (const Path& path : paths) {
    STOA_ASSIGN_OR_RETURN(const std::unique_ptr<Download> download,
                          files.StartDownload(path, arguments.read));
    STOA_RETURN_IF_ERROR(download->SetRange(
        arguments.offset, arguments.length.value_or(download->info().size)));
    while (true) {
      STOA_ASSIGN_OR_RETURN(const absl::string_view piece, download->Next());
      if (piece.empty()) break;
      STOA_RETURN_IF_ERROR(apps::Print(piece));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void AddTransferCommands(apps::Command& program) {
  {
    auto [put, arguments] = AddStoreCommand(
        program, "put", "Copies a file or a tree into the store.", RunPut);
    const apps::OptionRules force =
        put.Flag("-f,--force", arguments.force,
                 "Store files that have not changed too, and set the mode of "
                 "what exists")
            .CommandLineOnly();
    put.Flag("-n,--no-clobber", arguments.no_clobber,
             "Give no stored file a new version")
        .Excludes(force);
    put.Option("LOCAL", arguments.local,
               "A local file or folder; FOLDER/. means what it holds")
        .Required();
    put.Option("PATH", arguments.path,
               "The folder to copy into, or the path of the copy")
        .Required();
  }
  {
    auto [get, arguments] = AddStoreCommand(
        program, "get", "Copies a file or a tree out of the store.", RunGet);
    get.Flag("-f,--force", arguments.force, "Replace local files that differ")
        .CommandLineOnly();
    get.Option("PATH", arguments.path,
               "A stored file or folder; FOLDER/. means what it holds")
        .Required();
    get.Option("LOCAL", arguments.local,
               "The local folder to copy into, or the path of the copy")
        .Required();
  }
  auto [cat, arguments] = AddStoreCommand(
      program, "cat", "Writes files to standard output.", RunCat);
  cat.Option("--offset", arguments.offset, "Start at this byte");
  cat.Option("--length", arguments.length, "At most this many bytes");
  cat.Option("--as-of", arguments.read.version,
             "An earlier content, from `versions list`")
      .ValueName("VERSION");
  cat.Option("PATH", arguments.paths, "Stored files").Required();
}

}  // namespace stoa::fsstore
