#pragma once

#include "apps/program.h"

namespace stoa::ads {

void AddConsumeCommand(apps::Command& program);
void AddImportCommand(apps::Command& program);
// Adds `rejects`, `resume` and `reset`.
void AddUpkeepCommands(apps::Command& program);

}  // namespace stoa::ads
