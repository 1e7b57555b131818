#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// Options that come from the environment or a config file.
namespace stoa::apps {

// The names of a command and those above it, without the program's.
using CommandPath = std::vector<std::string>;

struct DeclaredSetting {
  CommandPath command;
  std::string name;  // Such as "http-port".
  bool repeats = false;
  bool command_line_only = false;
};

struct GivenSetting {
  std::vector<std::string> values;  // Exactly one, unless it repeats.
  std::string where;                // For messages.
};

// What one source gives, by the declared name.
using SettingLayer = std::map<std::string, GivenSetting>;

// Such as "STOA_HTTP_PORT".
std::string VariableName(absl::string_view program, absl::string_view setting);

// The sources for the command `chosen`, strongest first: the environment, the
// file's sections from the innermost, and its top. Fails for a name that no
// command has. With `config_path` empty, the environment may name the file.
absl::StatusOr<std::vector<SettingLayer>> ReadSettings(
    const std::string& program, const std::vector<DeclaredSetting>& declared,
    const CommandPath& chosen, std::string config_path);

// The nearest of `names`, as "; did you mean X?"; empty if none is near.
std::string Suggestion(absl::string_view wrong,
                       const std::vector<std::string>& names);

}  // namespace stoa::apps
