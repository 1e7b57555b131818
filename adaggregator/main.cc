#include "adaggregator/commands.h"
#include "adaggregator/report/command.h"
#include "apps/program.h"

int main(int argc, char** argv) {
  stoa::apps::Program program(
      "adaggregator", "Counts ad impressions and clicks by campaign and hour.");
  stoa::ads::AddConsumeCommand(program);
  stoa::ads::AddImportCommand(program);
  stoa::ads::AddReportCommand(program);
  stoa::ads::AddUpkeepCommands(program);
  return program.Run(argc, argv);
}
