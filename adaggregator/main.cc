#include "adaggregator/commands.h"
#include "adaggregator/report/command.h"
#include "adaggregator/serve/fronts.h"
#include "apps/program.h"

int main(int argc, char** argv) {
  stoa::apps::Program program(
      "adaggregator", "Counts ad impressions and clicks by campaign and hour.");
  stoa::ads::AddConsumeCommand(program);
  stoa::ads::AddImportCommand(program);
  stoa::ads::AddReportCommand(program);
  stoa::ads::AddUpkeepCommands(program);
  stoa::ads::AddServeCommand(program);
  return program.Run(argc, argv);
}
