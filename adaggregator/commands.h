#pragma once

#include "apps/program.h"

namespace stoa::ads {

void AddConsumeCommand(apps::Command& program);
void AddImportCommand(apps::Command& program);
void AddRejectsCommand(apps::Command& program);

}  // namespace stoa::ads
