#pragma once

#include "apps/program.h"

namespace stoa::console {

void AddCheckCommand(apps::Command& program);

}  // namespace stoa::console
