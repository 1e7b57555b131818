#include <string>

#include "apps/database.h"
#include "apps/program.h"
#include "fsstore/cli/commands.h"

int main(int argc, char** argv) {
  using stoa::apps::Command;
  namespace fsstore = stoa::fsstore;

  stoa::apps::Program program("fsstore",
                              "Keeps files and folders in a Stoa database.");
  fsstore::Arguments arguments;
  const auto add = [&](const std::string& name, auto run,
                       const std::string& help) {
    Command command = program.AddCommand(name, help);
    arguments.db.AddTo(command);
    command.OnRun([&arguments, run] { return run(arguments); });
    return command;
  };

  Command mkdir = add("mkdir", fsstore::RunMkdir, "Makes folders.");
  mkdir.Flag("-p,--parents", arguments.parents,
             "Also make missing parents, and accept a folder that exists");
  mkdir.Option("PATH", arguments.paths, "Such as /reports").Required();

  Command put =
      add("put", fsstore::RunPut, "Copies a file or a tree into the store.");
  put.Flag("-f,--force", arguments.force, "Replace stored files that differ");
  put.Option("LOCAL", arguments.local,
             "A local file or folder; FOLDER/. means what it holds")
      .Required();
  put.Option("PATH", arguments.path,
             "The folder to copy into, or the path of the copy")
      .Required();

  Command get =
      add("get", fsstore::RunGet, "Copies a file or a tree out of the store.");
  get.Flag("-f,--force", arguments.force, "Replace local files that differ");
  get.Option("PATH", arguments.path,
             "A stored file or folder; FOLDER/. means what it holds")
      .Required();
  get.Option("LOCAL", arguments.local,
             "The local folder to copy into, or the path of the copy")
      .Required();

  add("cat", fsstore::RunCat, "Writes files to standard output.")
      .Option("PATH", arguments.paths, "Stored files")
      .Required();

  Command ls = add("ls", fsstore::RunLs, "Lists a folder, in name order.");
  ls.Flag("-l,--long", arguments.long_listing,
          "Also show mode, owner, size and modification time");
  ls.Option("PATH", arguments.folder, "A stored folder or file");

  add("stat", fsstore::RunStat, "Describes files and folders.")
      .Option("PATH", arguments.paths, "Stored files or folders")
      .Required();

  return program.Run(argc, argv);
}
