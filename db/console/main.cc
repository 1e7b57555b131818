#include "apps/account_commands.h"
#include "apps/program.h"
#include "db/console/check.h"
#include "db/console/cluster_commands.h"
#include "db/console/new.h"
#include "db/console/rights_commands.h"
#include "db/console/shell/shell.h"
#include "db/console/start.h"

int main(int argc, char** argv) {
  stoa::apps::Program program("stoa", "Runs and operates a Stoa database.");
  stoa::console::AddStartCommand(program);
  stoa::console::AddClusterCommands(program);
  stoa::console::AddCheckCommand(program);
  stoa::apps::AddUserCommands(program);
  stoa::console::AddRightsCommands(program);
  stoa::shell::AddShellCommand(program);
  stoa::console::AddNewCommand(program);
  return program.Run(argc, argv);
}
