#include "db/console/shell/arguments.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "apps/values.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::shell {

absl::Status Read(const Value& value, std::string& to) {
  if (value.kind == Value::Kind::kArray || value.kind == Value::Kind::kHash) {
    return ErrorAt(value.offset, "expected a string");
  }
  to = value.text;
  return absl::OkStatus();
}

absl::Status Read(const Value& value, int64_t& to) {
  return At(value.offset, apps::ParseValue(value.text, to));
}

absl::Status Read(const Value& value, int& to) {
  return At(value.offset, apps::ParseValue(value.text, to));
}

absl::Status Read(const Value& value, bool& to) {
  to = absl::EqualsIgnoreCase(value.text, "true");
  if (to || absl::EqualsIgnoreCase(value.text, "false"))
    return absl::OkStatus();
  return ErrorAt(value.offset, "expected true or false");
}

absl::Status Read(const Value& value, Column& to) {
  STOA_RETURN_IF_ERROR(Read(value, to.family));
  if (const size_t colon = to.family.find(':'); colon != std::string::npos) {
    to.qualifier = to.family.substr(colon + 1);
    to.family.resize(colon);
  }
  return absl::OkStatus();
}

absl::Status Read(const Value& value, TimeRange& to) {
  if (value.kind != Value::Kind::kArray || value.items.size() != 2) {
    return ErrorAt(value.offset, "expected [from, to], in milliseconds");
  }
  return ReadArguments(value.items, to.from, to.to);
}

absl::Status Read(const Value& value, Filter& to) {
  std::string text;
  STOA_RETURN_IF_ERROR(Read(value, text));
  const absl::StatusOr<Filter> filter = Filter::Parse(text);
  if (filter.ok()) to = *filter;
  return At(value.offset, filter.status());
}

const Option* FindOption(absl::Span<const Option> options,
                         absl::string_view name) {
  for (const Option& option : options) {
    if (absl::EqualsIgnoreCase(option.name, name)) return &option;
  }
  return nullptr;
}

absl::Status ReadOptions(const Value& hash, absl::Span<const Option> options) {
  if (hash.kind != Value::Kind::kHash) {
    return ErrorAt(hash.offset, "expected options, as in {NAME => value}");
  }
  for (size_t i = 0; i < hash.keys.size(); ++i) {
    const Value& key = hash.keys[i];
    const Option* option = FindOption(options, key.text);
    if (option == nullptr) {
      const std::string names =
          absl::StrJoin(options, ", ", [](std::string* to, const Option& each) {
            absl::StrAppend(to, each.name);
          });
      return ErrorAt(key.offset,
                     absl::StrCat("unknown option ", Printable(key.text),
                                  "; the options are ", names));
    }
    STOA_RETURN_IF_ERROR(option->read(hash.items[i]));
  }
  return absl::OkStatus();
}

}  // namespace stoa::shell
