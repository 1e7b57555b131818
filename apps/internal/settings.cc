#include "apps/internal/settings.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "apps/internal/config_file.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

// The same for "http-port", "HTTP_PORT" and "httpPort".
std::string Fold(absl::string_view name) {
  std::string folded = absl::AsciiStrToLower(name);
  std::erase_if(folded, [](char c) { return absl::StrContains("-_. \"", c); });
  return folded;
}

size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool IsWithin(const CommandPath& inner, const CommandPath& outer) {
  return outer.size() <= inner.size() &&
         std::equal(outer.begin(), outer.end(), inner.begin());
}

// Kubernetes gives every container such variables for every service, and a
// service is often named after its program.
bool IsServiceLink(absl::string_view name, absl::string_view value) {
  return absl::EndsWith(name, "_SERVICE_HOST") ||
         absl::StrContains(name, "_SERVICE_PORT") ||
         (absl::StrContains(name, "_PORT") &&
          (absl::StrContains(name, "_TCP") ||
           absl::StartsWith(value, "tcp://")));
}

class SettingsReader {
 public:
  SettingsReader(const std::string& program,
                 const std::vector<DeclaredSetting>& declared,
                 const CommandPath& chosen)
      : program_(program), declared_(declared), chosen_(chosen) {}

  absl::Status ReadEnvironment(SettingLayer& layer) const {
    const std::string prefix = VariableName(program_, "");
    for (char** variable = environ; *variable != nullptr; ++variable) {
      const std::pair<absl::string_view, absl::string_view> parts =
          absl::StrSplit(*variable, absl::MaxSplits('=', 1));
      const auto& [name, value] = parts;
      if (!absl::StartsWith(name, prefix) || value.empty() ||
          IsServiceLink(name, value)) {
        continue;
      }
      const absl::string_view setting = name.substr(prefix.size());
      const std::string where = Printable(name) + " in the environment";
      STOA_RETURN_IF_ERROR(WithContext(CheckKnown(setting, {}, true), where));
      const DeclaredSetting* const own = FindOwn(setting);
      if (own == nullptr) continue;
      GivenSetting& given = layer[own->name] = {{std::string(value)}, where};
      if (own->repeats) {
        given.values = absl::StrSplit(value, '\n', absl::SkipEmpty());
      }
    }
    return absl::OkStatus();
  }

  // The last of `layers` is for the top, and each before it one level deeper.
  absl::Status ReadFile(const std::string& path,
                        std::vector<SettingLayer>& layers) const {
    STOA_ASSIGN_OR_RETURN(const std::string text, ReadSmallText(path));
    const absl::StatusOr<std::vector<ConfigEntry>> entries = ParseConfig(text);
    STOA_RETURN_IF_ERROR(WithContext(entries.status(), path));
    for (const ConfigEntry& entry : *entries) {
      const std::string where = absl::StrCat(path, ": line ", entry.line, ": ",
                                             Printable(entry.name));
      STOA_RETURN_IF_ERROR(WithContext(Add(entry, where, layers), where));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Add(const ConfigEntry& entry, const std::string& where,
                   std::vector<SettingLayer>& layers) const {
    STOA_ASSIGN_OR_RETURN(const CommandPath section,
                          FindSection(entry.section));
    STOA_RETURN_IF_ERROR(CheckKnown(entry.name, section, false));
    const DeclaredSetting* const own = FindOwn(entry.name);
    if (own == nullptr || !IsWithin(chosen_, section)) return absl::OkStatus();
    if (own->name == "config") {
      return absl::InvalidArgumentError("a config file cannot name another");
    }
    GivenSetting& given = layers.rbegin()[section.size()][own->name];
    if (!own->repeats && entry.is_list) {
      return absl::InvalidArgumentError(
          "expected one value, not a list; put it in quotes");
    }
    if (!own->repeats && !given.values.empty()) {
      if (given.values == entry.values) return absl::OkStatus();
      return absl::InvalidArgumentError("it is set twice");
    }
    given.values.insert(given.values.end(), entry.values.begin(),
                        entry.values.end());
    given.where = where;
    return absl::OkStatus();
  }

  absl::StatusOr<CommandPath> FindSection(absl::string_view written) const {
    const std::string folded = Fold(written);
    std::vector<std::string> names;
    for (const DeclaredSetting& setting : declared_) {
      names.push_back(absl::StrJoin(setting.command, "."));
      if (Fold(names.back()) == folded) return setting.command;
    }
    if (folded == Fold(program_) || folded == "default") return CommandPath();
    return absl::InvalidArgumentError(
        absl::StrCat("its section [", Printable(written), "] is no command of ",
                     program_, Suggestion(written, names)));
  }

  absl::Status CheckKnown(absl::string_view name, const CommandPath& section,
                          bool is_variable) const {
    const std::string folded = Fold(name);
    std::vector<std::string> names;
    bool command_line_only = false;
    for (const DeclaredSetting& setting : declared_) {
      if (!IsWithin(setting.command, section) &&
          !IsWithin(section, setting.command)) {
        continue;
      }
      if (setting.command_line_only) {
        command_line_only |= Fold(setting.name) == folded;
      } else if (Fold(setting.name) == folded) {
        return absl::OkStatus();
      } else {
        names.push_back(is_variable ? VariableName(program_, setting.name)
                                    : setting.name);
      }
    }
    if (command_line_only) {
      return absl::InvalidArgumentError("it is only for the command line");
    }
    return absl::InvalidArgumentError(absl::StrCat(
        section.empty() ? program_ : absl::StrJoin(section, " "),
        " has no such setting",
        Suggestion(is_variable ? VariableName(program_, name) : name, names)));
  }

  // Null if the chosen command does not take it.
  const DeclaredSetting* FindOwn(absl::string_view name) const {
    const std::string folded = Fold(name);
    for (const DeclaredSetting& setting : declared_) {
      if (IsWithin(chosen_, setting.command) && !setting.command_line_only &&
          Fold(setting.name) == folded) {
        return &setting;
      }
    }
    return nullptr;
  }

  const std::string& program_;
  const std::vector<DeclaredSetting>& declared_;
  const CommandPath& chosen_;
};

}  // namespace

std::string VariableName(absl::string_view program, absl::string_view setting) {
  std::string name = absl::AsciiStrToUpper(absl::StrCat(program, "_", setting));
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
}

absl::StatusOr<std::vector<SettingLayer>> ReadSettings(
    const std::string& program, const std::vector<DeclaredSetting>& declared,
    const CommandPath& chosen, std::string config_path) {
  const SettingsReader reader(program, declared, chosen);
  std::vector<SettingLayer> layers(chosen.size() + 2);
  SettingLayer& environment = layers.front();
  STOA_RETURN_IF_ERROR(reader.ReadEnvironment(environment));
  if (config_path.empty() && environment.contains("config")) {
    config_path = environment["config"].values.front();
  }
  if (!config_path.empty()) {
    STOA_RETURN_IF_ERROR(reader.ReadFile(config_path, layers));
  }
  return layers;
}

std::string Suggestion(absl::string_view wrong,
                       const std::vector<std::string>& names) {
  const std::string folded = Fold(wrong);
  size_t least = std::min<size_t>(folded.size() / 2, 3) + 1;
  std::string suggestion;
  for (const std::string& name : names) {
    const size_t distance = EditDistance(folded, Fold(name));
    if (distance >= least || name.empty()) continue;
    least = distance;
    suggestion = absl::StrCat("; did you mean ", name, "?");
  }
  return suggestion;
}

}  // namespace stoa::apps
