#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::apps {

// One `name = value` of a config file.
struct ConfigEntry {
  int line = 0;
  std::string section;  // As it was written; empty at the top.
  std::string name;
  std::vector<std::string> values;
  bool is_list = false;
};

// Reads what INI and TOML have in common. An error starts with "line N" and
// repeats nothing of the text, which may hold secrets. CLI11's reader does not
// do: it cuts a quoted value at "#", and splits an unquoted one at spaces.
absl::StatusOr<std::vector<ConfigEntry>> ParseConfig(absl::string_view text);

// A file or pipe of at most 1 MiB, as UTF-8 with no byte order mark and with
// "\n" at the ends of its lines.
absl::StatusOr<std::string> ReadSmallText(const std::string& path);

}  // namespace stoa::apps
