#include "adaggregator/events/mapping.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr absl::string_view kTypes[] = {"impression", "click"};
constexpr absl::string_view kYes[] = {"1", "true", "yes", "t", "y", "1.0"};
constexpr absl::string_view kNo[] = {"0", "false", "no", "f", "n", "0.0"};

bool IsOneOf(absl::string_view value, const auto& words) {
  return std::ranges::any_of(words, [value](absl::string_view word) {
    return absl::EqualsIgnoreCase(value, word);
  });
}

// Spreadsheets and data frames write the type 1 as 1.0.
std::string OneSpelling(absl::string_view type) {
  std::string word = CanonicalWord(type);
  const size_t point = word.find('.');
  if (point != word.npos && point > 0 &&
      word.find_first_not_of("-0123456789") == point &&
      word.find_first_not_of('0', point + 1) == word.npos) {
    word.resize(point);
  }
  return word;
}

std::vector<std::string> TypeValues(const std::vector<std::string>& given,
                                    const char* otherwise) {
  if (given.empty()) return {otherwise};
  std::vector<std::string> values(given.size());
  std::ranges::transform(given, values.begin(), OneSpelling);
  return values;
}

}  // namespace

absl::Status CheckCampaign(absl::string_view campaign) {
  if (campaign.empty()) return absl::InvalidArgumentError("is empty");
  if (campaign.size() > kMaxCampaignBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("is longer than ", kMaxCampaignBytes, " bytes"));
  }
  if (!IsPlainText(campaign)) {
    return absl::InvalidArgumentError(
        "has a control character, or is not UTF-8");
  }
  return absl::OkStatus();
}

bool IsTypeName(absl::string_view text) { return IsOneOf(text, kTypes); }

void AddMappingOptions(apps::Command& command, MappingOptions& options) {
  const auto field = [&command](const char* name, auto& target,
                                const char* help) {
    return command.Option(name, target, help).ValueName("F");
  };
  const apps::OptionRules campaign_field =
      field("--campaign-field", options.campaign_field,
            "Holds the campaign. F is a name, a.b.c, or a column from 1");
  command.Option("--campaign", options.campaign, "The campaign of every event")
      .ValueName("ID")
      .Excludes(campaign_field);
  field("--time-field", options.time_field, "Holds the time");
  const apps::OptionRules type_field = field("--type-field", options.type_field,
                                             "Holds 'impression' or 'click'");
  const apps::OptionRules type =
      command.Option("--type", options.type, "The type of every event")
          .ValueName("impression|click")
          .Excludes(type_field);
  const apps::OptionRules click_flag =
      field(
          "--click-flag-field", options.click_flag_field,
          "Every event is an impression, and also a click if this is 1 or true")
          .Excludes(type_field)
          .Excludes(type);
  const auto values = [&](const char* name, auto& target, const char* help) {
    command.Option(name, target, help)
        .ValueName("V")
        .Excludes(type)
        .Excludes(click_flag);
  };
  values("--impression-value", options.impression_values,
         "The type of an impression, such as view; may be repeated");
  values("--click-value", options.click_values,
         "The type of a click, such as 1; may be repeated");
  command
      .Option("--time-format", options.time.format,
              "As for strptime, with %f for a fraction (default: ISO 8601 and "
              "the like, or epoch s, ms, us or ns)")
      .ValueName("FMT");
  command.Option("--time-zone", options.time.zone, "Of times that name none")
      .ValueName("ZONE");
  command.Flag("--no-header", options.no_header,
               "A CSV file's first row is an event");
}

absl::StatusOr<Mapping> Mapping::Create(MappingOptions options) {
  if (options.campaign) {
    options.campaign = Canonical(*options.campaign);
    if (const auto valid = CheckCampaign(*options.campaign); !valid.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--campaign ", valid.message()));
    }
  }
  if (options.type && !IsTypeName(*options.type)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--type is impression or click, not ", Quoted(*options.type)));
  }
  if (options.type) {
    absl::AsciiStrToLower(&*options.type);
    options.click_flag_field.reset();
    options.impression_values = options.click_values = {};
  }
  if (options.campaign_field.empty() || options.time_field.empty() ||
      options.type_field.empty() || options.click_flag_field == "") {
    return absl::InvalidArgumentError(
        "a field's name is empty; give an unnamed column by its number");
  }
  STOA_ASSIGN_OR_RETURN(TimeParser times, TimeParser::Create(options.time));
  return Mapping(std::move(options), std::move(times));
}

Mapping::Mapping(MappingOptions options, TimeParser times)
    : options_(std::move(options)),
      times_(std::move(times)),
      impression_values_(TypeValues(options_.impression_values, "impression")),
      click_values_(TypeValues(options_.click_values, "click")) {
  if (!options_.campaign) names_[kCampaignField] = options_.campaign_field;
  names_[kTimeField] = options_.time_field;
  if (!options_.type) {
    names_[kTypeField] =
        options_.click_flag_field.value_or(options_.type_field);
  }
}

absl::StatusOr<Event> Mapping::Interpret(FieldValues values,
                                         absl::Time written_by) const {
  for (absl::string_view& value : values) {
    value = absl::StripAsciiWhitespace(value);
  }
  // The type comes first: an ignored event needs no campaign and no time.
  STOA_ASSIGN_OR_RETURN(Event event, InterpretType(values[kTypeField]));
  if (!event.counts()) return event;

  event.campaign = options_.campaign ? *options_.campaign
                                     : Canonical(values[kCampaignField]);
  if (const auto valid = CheckCampaign(event.campaign); !valid.ok()) {
    return BadField(kCampaignField, event.campaign, valid.message());
  }

  const absl::StatusOr<int64_t> time =
      times_.Parse(values[kTimeField], written_by);
  if (!time.ok()) {
    return BadField(kTimeField, values[kTimeField], time.status().message());
  }
  event.time = *time;
  return event;
}

Event Mapping::OfType(absl::string_view value) const {
  std::string type = OneSpelling(value);
  Event event = {.impression = IsOneOf(type, impression_values_),
                 .click = IsOneOf(type, click_values_)};
  if (!event.counts()) event.ignored_type = std::move(type);
  return event;
}

absl::StatusOr<Event> Mapping::InterpretType(absl::string_view value) const {
  if (options_.type) return OfType(*options_.type);
  if (!options_.click_flag_field && !value.empty()) return OfType(value);
  if (IsOneOf(value, kNo)) return Event{.impression = true};
  if (IsOneOf(value, kYes)) return Event{.impression = true, .click = true};
  return BadField(kTypeField, value, "is not 0, 1, true, false, yes or no");
}

absl::Status Mapping::BadField(Field field, absl::string_view value,
                               absl::string_view problem) const {
  const std::string name = absl::StrCat("field ", Quoted(names_[field]));
  return absl::InvalidArgumentError(
      value.empty() ? absl::StrCat(name, " is missing or empty")
                    : absl::StrCat(name, ": ", Quoted(value), " ", problem));
}

std::string Mapping::ToString() const {
  std::string text;
  const auto add = [&text](absl::string_view name, absl::string_view value) {
    absl::StrAppend(&text, text.empty() ? "" : " ", name, " '", value, "'");
  };
  add(options_.campaign ? "--campaign" : "--campaign-field",
      options_.campaign.value_or(options_.campaign_field));
  add("--time-field", options_.time_field);
  if (options_.click_flag_field) {
    add("--click-flag-field", *options_.click_flag_field);
  } else {
    add(options_.type ? "--type" : "--type-field",
        options_.type.value_or(options_.type_field));
  }
  for (const auto& value : options_.impression_values)
    add("--impression-value", value);
  for (const auto& value : options_.click_values) add("--click-value", value);
  if (!options_.time.format.empty()) add("--time-format", options_.time.format);
  add("--time-zone", options_.time.zone);
  if (options_.no_header) text += " --no-header";
  return text;
}

}  // namespace stoa::ads
