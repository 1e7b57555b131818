#include "adaggregator/events/json_decoder.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

std::optional<element> FindKey(element parent, const std::string& key) {
  simdjson::dom::object object;
  if (parent.get(object) != simdjson::SUCCESS) return std::nullopt;
  if (element value; object.at_key(key).get(value) == simdjson::SUCCESS) {
    return value;
  }
  for (const auto& [name, value] : object) {
    if (SameName({name.data(), name.size()}, key)) return value;
  }
  return std::nullopt;
}

bool IsInWord(char c) {
  return absl::ascii_isalnum(c) || c == '-' || c == '+' || c == '.';
}

// Python and others write numbers that simdjson refuses, often in fields that
// do not matter. NaN and the infinities become null, and a huge integer text.
std::string WithUsualNumbers(absl::string_view json) {
  constexpr size_t kSafeDigits = 18;
  std::string mended;
  for (bool quoted = false; !json.empty();) {
    size_t size = quoted && json.front() == '\\' ? 2 : 1;
    if (json.front() == '"') quoted = !quoted;
    if (!quoted && IsInWord(json.front())) {
      size = std::ranges::find_if_not(json, IsInWord) - json.begin();
    }
    const absl::string_view word = json.substr(0, size);
    const absl::string_view magnitude = absl::StripPrefix(word, "-");
    json.remove_prefix(word.size());
    if (magnitude == "NaN" || magnitude == "Infinity") {
      mended += "null";
    } else if (magnitude.size() > kSafeDigits &&
               std::ranges::all_of(magnitude, absl::ascii_isdigit)) {
      absl::StrAppend(&mended, "\"", word, "\"");
    } else {
      absl::StrAppend(&mended, word);
    }
  }
  return mended;
}

class FieldFinder {
 public:
  FieldFinder() = default;
  explicit FieldFinder(const std::string& name)
      : name_(name), path_(absl::StrSplit(name, '.')) {}

  absl::StatusOr<absl::string_view> TextIn(element root, bool allow_boolean) {
    const std::optional<element> value = Find(root);
    if (!value) return "";
    switch (value->type()) {
      case element_type::STRING: {
        const std::string_view text = value->get_string().value_unsafe();
        return absl::string_view(text.data(), text.size());
      }
      case element_type::INT64:
        return Print(value->get_int64().value_unsafe());
      case element_type::UINT64:
        return Print(value->get_uint64().value_unsafe());
      case element_type::DOUBLE:
        return Print(value->get_double().value_unsafe(),
                     std::chars_format::fixed);
      case element_type::NULL_VALUE:
        return "";
      case element_type::BOOL:
        if (!allow_boolean) return WrongType("a boolean");
        return value->get_bool().value_unsafe() ? "true" : "false";
      default:
        return WrongType(value->is_array() ? "an array" : "an object");
    }
  }

 private:
  std::optional<element> Find(element root) const {
    if (name_.empty()) return std::nullopt;
    std::optional<element> value = root;
    for (const std::string& key : path_) {
      if (value) value = FindKey(*value, key);
    }
    return value || path_.size() == 1 ? value : FindKey(root, name_);
  }

  absl::string_view Print(auto number, auto... format) {
    const char* end =
        std::to_chars(digits_, std::end(digits_), number, format...).ptr;
    return {digits_, static_cast<size_t>(end - digits_)};
  }

  absl::Status WrongType(absl::string_view type) const {
    return absl::InvalidArgumentError(absl::StrCat(
        "field ", Quoted(name_), " is ", type, ", not text or a number"));
  }

  std::string name_;
  std::vector<std::string> path_;
  char digits_[400] = {};  // Enough for any double without an exponent.
};

}  // namespace

struct JsonDecoder::State {
  simdjson::error_code Parse(absl::string_view json, element& root) {
    padded.resize(
        std::max(padded.size(), json.size() + simdjson::SIMDJSON_PADDING));
    json.copy(padded.data(), json.size());
    return parser.parse(padded.data(), json.size(), /*realloc_if_needed=*/false)
        .get(root);
  }

  simdjson::dom::parser parser;
  std::string padded;  // simdjson reads a little past the end of its input.
  std::array<FieldFinder, kFieldCount> fields;
};

JsonDecoder::JsonDecoder(const FieldNames& names)
    : state_(std::make_unique<State>()) {
  for (int i = 0; i < kFieldCount; ++i) {
    state_->fields[i] = FieldFinder(names[i]);
  }
}

JsonDecoder::~JsonDecoder() = default;

absl::StatusOr<FieldValues> JsonDecoder::Decode(absl::string_view json) {
  element root;
  simdjson::error_code error = state_->Parse(json, root);
  if (error != simdjson::SUCCESS)
    error = state_->Parse(WithUsualNumbers(json), root);
  if (error != simdjson::SUCCESS) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(json), " is not valid JSON: ",
                     error == simdjson::TAPE_ERROR
                         ? "a brace, comma or quote is missing or misplaced"
                         : simdjson::error_message(error)));
  }
  if (!root.is_object()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(json), " is not a JSON object"));
  }
  FieldValues values;
  for (int i = 0; i < kFieldCount; ++i) {
    STOA_ASSIGN_OR_RETURN(values[i],
                          state_->fields[i].TextIn(root, i == kTypeField));
  }
  return values;
}

}  // namespace stoa::ads
