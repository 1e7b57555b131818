#include "apps/sink/kafka_settings.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "apps/text.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

using Setting = std::pair<std::string, std::string>;

// A stray line of a secret is no setting, so no message will take it for a
// name.
std::optional<Setting> Split(absl::string_view text) {
  const size_t equals = text.find('=');
  if (equals == text.npos) return std::nullopt;
  const absl::string_view name =
      absl::StripAsciiWhitespace(text.substr(0, equals));
  const auto in_a_name = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '.' ||
           c == '_';
  };
  if (name.empty() || !std::ranges::all_of(name, in_a_name))
    return std::nullopt;
  return Setting(name, absl::StripAsciiWhitespace(text.substr(equals + 1)));
}

bool IsSecret(absl::string_view name) {
  constexpr absl::string_view kEndings[] = {".password", ".secret", ".key.pem",
                                            ".jaas.config",
                                            ".oauthbearer.config"};
  return std::ranges::any_of(
      kEndings, [name](auto ending) { return absl::EndsWith(name, ending); });
}

absl::Status ReadFile(const std::string& path, KafkaSettings& settings) {
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    const absl::string_view text =
        absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF"));
    if (text.empty() || text.front() == '#') continue;
    const std::optional<Setting> setting = Split(text);
    if (!setting) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", number, " is not NAME=VALUE"));
    }
    settings[setting->first] = setting->second;
  }
  if (file.eof()) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot read it");
}

}  // namespace

void KafkaSettingsOptions::AddTo(Command& command) {
  command
      .Option("--kafka-config", file,
              "Settings of librdkafka, as NAME=VALUE lines; secrets go here")
      .ValueName("FILE");
  command
      .Option("--kafka-option", assignments,
              "A setting of librdkafka; may be repeated")
      .ValueName("NAME=VALUE");
}

absl::StatusOr<KafkaSettings> KafkaSettingsOptions::Read() const {
  KafkaSettings settings;
  if (!file.empty()) {
    STOA_RETURN_IF_ERROR(WithContext(ReadFile(file, settings),
                                     "--kafka-config " + Displayable(file)));
  }
  for (const std::string& assignment : assignments) {
    const std::optional<Setting> setting = Split(assignment);
    if (!setting) {
      return absl::InvalidArgumentError("--kafka-option takes NAME=VALUE");
    }
    if (IsSecret(setting->first)) {
      return absl::InvalidArgumentError(absl::StrCat(
          setting->first,
          " is a secret, which a list of processes would show; put it in the "
          "file of --kafka-config"));
    }
    settings[setting->first] = setting->second;
  }
  return settings;
}

}  // namespace stoa::apps::sink
