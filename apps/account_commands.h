#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "apps/program.h"
#include "stoa/database.h"

namespace stoa::apps {

// Sets up what a program keeps for a user. `name` is in its canonical form.
using UserHook =
    std::function<absl::Status(const Database&, const std::string& name)>;

// Adds `user add|passwd|remove|restore|list` and `token create|list|revoke`,
// each with --db. `added` runs after a user is added or restored, so it must be
// safe to run twice.
void AddUserCommands(Command& parent, const UserHook& added = nullptr);

}  // namespace stoa::apps
