#include "adaggregator/events/topic_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "adaggregator/events/json_decoder.h"
#include "adaggregator/events/protobuf_decoder.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// A zero byte, with which neither JSON nor Protobuf starts, and a schema's id.
constexpr size_t kRegistryHeaderBytes = 5;

// What a schema registry's serializer puts before a record is passed over. For
// Protobuf that ends in a list of small numbers, each stored doubled in a byte,
// with their count first.
absl::string_view WithoutRegistryHeader(absl::string_view record,
                                        bool protobuf) {
  if (record.size() <= kRegistryHeaderBytes || record.front() != '\0') {
    return record;
  }
  record.remove_prefix(kRegistryHeaderBytes);
  if (!protobuf) return record;
  const size_t numbers = static_cast<uint8_t>(record.front()) / 2;
  return absl::ClippedSubstr(record, 1 + numbers);
}

// Empty if none is given for it.
std::string MessageOf(const std::string& topic, const TopicOptions& options) {
  std::string general;
  for (absl::string_view message : options.messages) {
    if (absl::ConsumePrefix(&message, topic + "=")) return std::string(message);
    if (!absl::StrContains(message, '=')) general = std::string(message);
  }
  return general;
}

}  // namespace

void TopicOptions::AddTo(apps::Command& command) {
  command
      .Option("--topic", topics,
              "What to read; may be repeated. T=click or T=impression gives "
              "the type of all of its events")
      .ValueName("T")
      .Required();
  command
      .Option("--proto-descriptors", descriptor_set,
              "Events are Protobuf, not JSON; from protoc --descriptor_set_out")
      .ValueName("FILE");
  command
      .Option("--proto-message", messages,
              "Their message, such as ads.Event; or T=NAME for one topic")
      .ValueName("NAME");
}

absl::StatusOr<TopicReader> TopicReader::Create(const TopicOptions& options,
                                                const MappingOptions& mapping) {
  TopicReader reader;
  for (const std::string& topic : options.topics) {
    STOA_RETURN_IF_ERROR(reader.Add(topic, options, mapping));
  }
  std::ranges::sort(reader.topics_, {}, &Topic::name);
  const auto twice =
      std::ranges::adjacent_find(reader.topics_, {}, &Topic::name);
  if (twice != reader.topics_.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--topic names ", Quoted(twice->name), " twice"));
  }
  return reader;
}

absl::Status TopicReader::Add(const std::string& topic,
                              const TopicOptions& options,
                              MappingOptions mapping) {
  const auto [name, type] = std::pair<std::string, std::string>(
      absl::StrSplit(topic, absl::MaxSplits('=', 1)));
  if (name != topic) {
    if (!IsTypeName(type)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--topic takes T, T=impression or T=click, not ", Quoted(topic)));
    }
    mapping.type = type;
  }
  STOA_ASSIGN_OR_RETURN(Mapping made, Mapping::Create(std::move(mapping)));
  const std::string message = MessageOf(name, options);
  if (message.empty() == options.descriptor_set.has_value()) {
    return absl::InvalidArgumentError(
        absl::StrCat("to read Protobuf, topic ", Quoted(name),
                     " needs both --proto-descriptors and --proto-message"));
  }
  std::unique_ptr<FieldDecoder> decoder;
  if (message.empty()) {
    decoder = std::make_unique<JsonDecoder>(made.field_names());
  } else {
    STOA_ASSIGN_OR_RETURN(decoder,
                          MakeProtobufDecoder(*options.descriptor_set, message,
                                              made.field_names()));
  }
  topics_.push_back({name, message, std::move(made), std::move(decoder)});
  return absl::OkStatus();
}

std::vector<std::string> TopicReader::topics() const {
  std::vector<std::string> names(topics_.size());
  std::ranges::transform(topics_, names.begin(), &Topic::name);
  return names;
}

std::map<std::string, std::string> TopicReader::Options() const {
  std::map<std::string, std::string> options;
  for (const Topic& topic : topics_) {
    std::string& text = options[topic.name] = topic.mapping.ToString();
    if (topic.message.empty()) continue;
    absl::StrAppend(&text, " --proto-message '", topic.message, "'");
  }
  return options;
}

absl::StatusOr<Event> TopicReader::Read(const apps::sink::Record& record) {
  const auto topic = std::ranges::find_if(topics_, [&record](const Topic& one) {
    return one.name == record.topic;
  });
  if (topic == topics_.end()) {
    return absl::InternalError("it is from a topic that was not asked for");
  }
  STOA_ASSIGN_OR_RETURN(const FieldValues values,
                        topic->decoder->Decode(WithoutRegistryHeader(
                            record.text, !topic->message.empty())));
  return topic->mapping.Interpret(values, record.written_by);
}

}  // namespace stoa::ads
