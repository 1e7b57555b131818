#pragma once

#include "apps/program.h"

namespace stoa::console {

// `grant`, `revoke` and `logins`.
void AddRightsCommands(apps::Command& program);

}  // namespace stoa::console
