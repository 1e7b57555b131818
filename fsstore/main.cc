#include "apps/program.h"
#include "fsstore/cli/commands.h"
#include "fsstore/serve/command.h"

int main(int argc, char** argv) {
  stoa::apps::Program program("fsstore",
                              "Keeps files and folders in a Stoa database.");
  stoa::fsstore::AddServeCommand(program);
  stoa::fsstore::AddTransferCommands(program);
  stoa::fsstore::AddTreeCommands(program);
  stoa::fsstore::AddKeepingCommands(program);
  return program.Run(argc, argv);
}
