#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/console/shell/layout.h"
#include "db/console/shell/syntax.h"
#include "stoa/database.h"

namespace stoa::shell {

// What a command runs with. The number of arguments has been checked.
struct Invocation {
  const Database& database;
  absl::Span<const Value> arguments;
  const Layout& layout;
};

inline constexpr size_t kMany = SIZE_MAX;

struct Command {
  absl::string_view name;
  absl::Status (*run)(const Invocation&);
  size_t least_arguments;
  size_t most_arguments;
  absl::string_view summary;
  absl::string_view examples;  // One a line, the plainest first.
  // Only such a command makes a database in a folder that has none.
  bool creates = false;
};

absl::Span<const Command> TableCommands();
absl::Span<const Command> RowCommands();
absl::Span<const Command> RegionCommands();

}  // namespace stoa::shell
