#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/console/shell/syntax.h"
#include "stoa/query.h"

// Literals as the types that commands want. Errors point at the literal.
namespace stoa::shell {

// A number or a boolean stands for its text.
absl::Status Read(const Value& value, std::string& to);
// Quotes around these are allowed.
absl::Status Read(const Value& value, int64_t& to);
absl::Status Read(const Value& value, int& to);
absl::Status Read(const Value& value, bool& to);
// 'family' or 'family:qualifier'.
absl::Status Read(const Value& value, Column& to);
// [from, to]
absl::Status Read(const Value& value, TimeRange& to);
absl::Status Read(const Value& value, Filter& to);

// Adds each item of an array, or else the value itself.
template <typename T>
absl::Status Read(const Value& value, std::vector<T>& to) {
  if (value.kind != Value::Kind::kArray) return Read(value, to.emplace_back());
  absl::Status status;
  for (const Value& item : value.items) {
    status.Update(Read(item, to.emplace_back()));
  }
  return status;
}

using Reader = std::function<absl::Status(const Value&)>;

template <typename T>
Reader Into(T& target) {
  return [&target](const Value& value) { return Read(value, target); };
}

// Reads the first arguments in order, as far as there are any.
template <typename... T>
absl::Status ReadArguments(absl::Span<const Value> arguments, T&... targets) {
  absl::Status status;
  size_t next = 0;
  (status.Update(next < arguments.size() ? Read(arguments[next++], targets)
                                         : absl::OkStatus()),
   ...);
  return status;
}

struct Option {
  absl::string_view name;
  Reader read;
};

// Ignores letter case. Null if there is none.
const Option* FindOption(absl::Span<const Option> options,
                         absl::string_view name);

// Gives each value of a hash to the option of its key, in any letter case. An
// unknown key is an error.
absl::Status ReadOptions(const Value& hash, absl::Span<const Option> options);

}  // namespace stoa::shell
