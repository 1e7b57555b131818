#include "apps/program.h"
#include "loadgen/compare/ad_workloads.h"
#include "loadgen/compare/command.h"
#include "loadgen/compare/file_driver.h"
#include "loadgen/events/command.h"
#include "loadgen/run/commands.h"

int main(int argc, char** argv) {
  stoa::apps::Program program(
      "loadgen", "Puts load on Stoa, and compares it with its peers.");
  stoa::apps::Command run = program.AddCommand("run", "Runs one workload");
  run.CallCommands("workload");
  stoa::loadgen::AddWorkloadCommands(run);
  stoa::loadgen::AddAdEventsCommand(run);
  stoa::loadgen::AddAdWorkloads(run);
  stoa::loadgen::AddCompareCommand(program);
  stoa::loadgen::AddDriveCommand(program);
  stoa::loadgen::AddDriveFilesCommand(program);
  return program.Run(argc, argv);
}
