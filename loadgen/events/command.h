#pragma once

#include "apps/program.h"

namespace stoa::loadgen {

// Adds the workload `ad-events` to the command `run`.
void AddAdEventsCommand(apps::Command& run);

}  // namespace stoa::loadgen
