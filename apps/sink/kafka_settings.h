#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "apps/program.h"

namespace stoa::apps::sink {

// By librdkafka's names.
using KafkaSettings = std::map<std::string, std::string>;

// How a user gives them.
struct KafkaSettingsOptions {
  // Adds --kafka-config and --kafka-option.
  void AddTo(Command& command);

  // The file's, and over them the assignments. An assignment of a secret is
  // refused, since a list of processes shows it. No error repeats a value.
  absl::StatusOr<KafkaSettings> Read() const;

  std::string file;                      // NAME=VALUE lines, and # comments.
  std::vector<std::string> assignments;  // NAME=VALUE.
};

}  // namespace stoa::apps::sink
