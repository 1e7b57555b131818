#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/time_parser.h"
#include "apps/program.h"

namespace stoa::ads {

inline constexpr size_t kMaxCampaignBytes = 1024;

// What a record is asked for, whatever its format.
enum Field : uint8_t { kCampaignField, kTimeField, kTypeField, kFieldCount };
// Empty for a field that is not needed.
using FieldNames = std::array<std::string, kFieldCount>;
// As text; empty for a field that the record lacks.
using FieldValues = std::array<absl::string_view, kFieldCount>;

struct Event {
  std::string campaign;  // Canonical.
  int64_t time = 0;      // In seconds since 1970.
  bool impression = false;
  bool click = false;
  std::string ignored_type;  // Set instead of all the above.

  bool counts() const { return impression || click; }
};

struct MappingOptions {
  std::string campaign_field = "campaign";
  std::optional<std::string> campaign;  // Instead of the field.
  std::string time_field = "time";
  std::string type_field = "type";
  std::optional<std::string> type;              // Instead of the field.
  std::optional<std::string> click_flag_field;  // Instead of the type field.
  // What the type field says for each. None means the type's own name.
  std::vector<std::string> impression_values;
  std::vector<std::string> click_values;
  TimeOptions time;
  bool no_header = false;
};

// Takes a Canonical name. An error continues a sentence about it.
absl::Status CheckCampaign(absl::string_view campaign);

// Whether it is "impression" or "click", in any letter case.
bool IsTypeName(absl::string_view text);

void AddMappingOptions(apps::Command& command, MappingOptions& options);

// Says which fields of a record matter, and makes an event of their values.
class Mapping {
 public:
  static absl::StatusOr<Mapping> Create(MappingOptions options);

  const MappingOptions& options() const { return options_; }
  const FieldNames& field_names() const { return names_; }
  const TimeParser& times() const { return times_; }

  // An error names the field, its value and what is wrong with it.
  // `written_by` is as for TimeParser::Parse.
  absl::StatusOr<Event> Interpret(FieldValues values,
                                  absl::Time written_by) const;

  // The options, as they would be typed.
  std::string ToString() const;

 private:
  Mapping(MappingOptions options, TimeParser times);

  Event OfType(absl::string_view value) const;
  absl::StatusOr<Event> InterpretType(absl::string_view value) const;
  absl::Status BadField(Field field, absl::string_view value,
                        absl::string_view problem) const;

  MappingOptions options_;
  FieldNames names_;
  TimeParser times_;
  std::vector<std::string> impression_values_;  // Both are in OneSpelling.
  std::vector<std::string> click_values_;
};

}  // namespace stoa::ads
