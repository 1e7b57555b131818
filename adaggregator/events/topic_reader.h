#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adaggregator/events/field_decoder.h"
#include "adaggregator/events/mapping.h"
#include "apps/program.h"
#include "apps/sink/decoder.h"

namespace stoa::ads {

struct TopicOptions {
  // Adds --topic, --proto-descriptors and --proto-message.
  void AddTo(apps::Command& command);

  // "TOPIC", or "TOPIC=TYPE" for one whose events all have that type.
  std::vector<std::string> topics;
  std::optional<std::string> descriptor_set;  // Without one, events are JSON.
  // "MESSAGE", or "TOPIC=MESSAGE" for a topic that has another than the rest.
  std::vector<std::string> messages;
};

// Reads the events in the records of some topics. For one thread.
class TopicReader {
 public:
  static absl::StatusOr<TopicReader> Create(const TopicOptions& options,
                                            const MappingOptions& mapping);

  std::vector<std::string> topics() const;
  // By topic, all that decides how a record is read, as it would be typed.
  std::map<std::string, std::string> Options() const;

  absl::StatusOr<Event> Read(const apps::sink::Record& record);

 private:
  struct Topic {
    std::string name;
    std::string message;  // Empty for JSON.
    Mapping mapping;
    std::unique_ptr<FieldDecoder> decoder;
  };

  absl::Status Add(const std::string& topic, const TopicOptions& options,
                   MappingOptions mapping);

  std::vector<Topic> topics_;
};

}  // namespace stoa::ads
