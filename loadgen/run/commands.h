#pragma once

#include "apps/program.h"

namespace stoa::loadgen {

// Adds each workload that runs on a database to the command `run`.
void AddWorkloadCommands(apps::Command& run);

// Adds `drive`, which is Stoa's side of a comparison.
void AddDriveCommand(apps::Command& program);

}  // namespace stoa::loadgen
