#pragma once

#include "apps/program.h"

namespace stoa::console {

// `stoa master` and `stoa regionserver`.
void AddClusterCommands(apps::Command& program);

}  // namespace stoa::console
