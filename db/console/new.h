#pragma once

#include "apps/program.h"

namespace stoa::console {

// `stoa new NAME`: a copy of apps/starter under that name.
void AddNewCommand(apps::Command& program);

}  // namespace stoa::console
