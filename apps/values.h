#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

// The types that an option can have. To add one, overload ParseValue, and
// DefaultText if --help should show its default, in the type's own namespace.
namespace stoa::apps {

// Written as 4096, 64KB, 512MB or 1.5GB. A KB is 1024 bytes.
struct ByteSize {
  int64_t bytes = 0;
};

// Written as NAME=VALUE, for settings that are passed on to a library.
struct NameValue {
  std::string name;
  std::string value;
};

// An error says what was expected; the caller names the option and the text.
absl::Status ParseValue(absl::string_view text, std::string& value);
absl::Status ParseValue(absl::string_view text, double& value);
absl::Status ParseValue(absl::string_view text, ByteSize& value);
absl::Status ParseValue(absl::string_view text, NameValue& value);
// Written as 30d, 12h, 1h30m, 0.5s or "2 weeks". It is never negative.
absl::Status ParseValue(absl::string_view text, absl::Duration& value);
// Written as 2026-03-01, "2026-03-01 12:30" or 2026-03-01T12:30:05.25+01:00.
// Without an offset it is in UTC.
absl::Status ParseValue(absl::string_view text, absl::Time& value);

template <std::integral T>
absl::Status ParseValue(absl::string_view text, T& value) {
  using Limits = std::numeric_limits<T>;
  absl::int128 number = 0;
  if (!absl::SimpleAtoi(text, &number) || number < Limits::min() ||
      number > Limits::max()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "expected a whole number from ", Limits::min(), " to ", Limits::max()));
  }
  value = static_cast<T>(number);
  return absl::OkStatus();
}

// Empty if there is nothing to show.
std::string DefaultText(const ByteSize& value);
std::string DefaultText(const absl::Duration& value);
template <typename T>
std::string DefaultText(const T& value) {
  if constexpr (requires { absl::StrCat(value); }) return absl::StrCat(value);
  return "";
}

}  // namespace stoa::apps
