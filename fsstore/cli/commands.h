#pragma once

#include "apps/program.h"

// The commands that work on --db as the store's administrator.
namespace stoa::fsstore {

// put, get and cat.
void AddTransferCommands(apps::Command& program);
// mkdir, ls, stat, mv, cp, rm, du, find, chmod and share.
void AddTreeCommands(apps::Command& program);
// trash, versions, check, upkeep, user and token.
void AddKeepingCommands(apps::Command& program);

}  // namespace stoa::fsstore
