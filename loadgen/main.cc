#include "apps/program.h"
#include "loadgen/events/command.h"

int main(int argc, char** argv) {
  stoa::apps::Program program(
      "loadgen", "Puts load on Stoa, and compares it with its peers.");
  stoa::apps::Command run = program.AddCommand("run", "Runs one workload");
  stoa::loadgen::AddAdEventsCommand(run);
  return program.Run(argc, argv);
}
