#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/data/ensure_table.h"
#include "apps/program.h"
#include "stoa/database.h"

namespace stoa::apps {

struct DatabaseOptions {
  // Adds the required option --db, and those for its login and TLS.
  void AddTo(Command& command);

  std::string address;
  OpenOptions open;
};

// What a command does with its database.
enum class Access : uint8_t {
  kRead,         // Never creates one, so a mistyped folder is an error.
  kWrite,        // Creates it if the folder is missing or empty.
  kLongRunning,  // As kWrite, and lets other programs use the folder meanwhile.
  kLongRunningRead,  // As kRead, and lets them too.
};

absl::StatusOr<Database> OpenDatabase(const DatabaseOptions& options,
                                      Access access);

}  // namespace stoa::apps
