#pragma once

#include "apps/program.h"

namespace stoa::console {

// `stoa start`: serves one folder's database until SIGINT or SIGTERM.
void AddStartCommand(apps::Command& program);

}  // namespace stoa::console
