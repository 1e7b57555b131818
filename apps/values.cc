#include "apps/values.h"

#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace stoa::apps {
namespace {

// Each is 1024 times the one before.
constexpr absl::string_view kSizePrefixes[] = {"", "K", "M", "G", "T"};

constexpr absl::Duration kDay = absl::Hours(24);

std::optional<absl::Duration> TimeUnit(absl::string_view word) {
  constexpr std::pair<absl::string_view, absl::Duration> kUnits[] = {
      {"ms millisecond milliseconds", absl::Milliseconds(1)},
      {"s sec secs second seconds", absl::Seconds(1)},
      {"m min mins minute minutes", absl::Minutes(1)},
      {"h hr hrs hour hours", absl::Hours(1)},
      {"d day days", kDay},
      {"w week weeks", absl::Hours(24 * 7)}};
  for (const auto& [spellings, unit] : kUnits) {
    for (const absl::string_view spelling : absl::StrSplit(spellings, ' ')) {
      if (word == spelling) return unit;
    }
  }
  return std::nullopt;
}

// Takes the characters that are in `set` off the front, and the spaces after.
absl::string_view TakeAll(absl::string_view& text, absl::string_view set) {
  const absl::string_view taken = text.substr(0, text.find_first_not_of(set));
  text = absl::StripLeadingAsciiWhitespace(text.substr(taken.size()));
  return taken;
}

}  // namespace

absl::Status ParseValue(absl::string_view text, std::string& value) {
  value = std::string(text);
  return absl::OkStatus();
}

absl::Status ParseValue(absl::string_view text, double& value) {
  if (absl::SimpleAtod(text, &value) && std::isfinite(value)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("expected a number");
}

absl::Status ParseValue(absl::string_view text, ByteSize& value) {
  const std::string upper = absl::AsciiStrToUpper(text);
  absl::string_view size = upper;
  if (!absl::ConsumeSuffix(&size, "IB")) absl::ConsumeSuffix(&size, "B");
  double unit = 1;
  for (const absl::string_view prefix : kSizePrefixes) {
    double count = 0;
    if (absl::SimpleAtod(absl::StripSuffix(size, prefix), &count) &&
        count >= 0 && count * unit < 0x1p63) {
      value.bytes = static_cast<int64_t>(count * unit);
      return absl::OkStatus();
    }
    unit *= 1024;
  }
  return absl::InvalidArgumentError("expected a size such as 512MB");
}

absl::Status ParseValue(absl::string_view text, NameValue& value) {
  const size_t equals = text.find('=');
  value.name = std::string(absl::StripAsciiWhitespace(text.substr(0, equals)));
  if (equals == absl::string_view::npos || value.name.empty()) {
    return absl::InvalidArgumentError("expected NAME=VALUE");
  }
  value.value = std::string(text.substr(equals + 1));
  return absl::OkStatus();
}

absl::Status ParseValue(absl::string_view text, absl::Duration& value) {
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view rest = absl::StripAsciiWhitespace(lower);
  if (rest == "0") rest = "0s";
  absl::Duration sum;
  do {
    double count = 0;
    const bool counted = absl::SimpleAtod(TakeAll(rest, "0123456789."), &count);
    const std::optional<absl::Duration> unit =
        TimeUnit(TakeAll(rest, "abcdefghijklmnopqrstuvwxyz"));
    if (!counted || !unit || sum + count * *unit == absl::InfiniteDuration()) {
      return absl::InvalidArgumentError(
          "expected a length of time such as 30d, 12h, 5m or 10s");
    }
    sum += count * *unit;
  } while (!rest.empty());
  value = sum;
  return absl::OkStatus();
}

absl::Status ParseValue(absl::string_view text, absl::Time& value) {
  for (const char* clock :
       {"", "%ET%H:%M", " %H:%M", "%ET%H:%M:%E*S", " %H:%M:%E*S"}) {
    for (const char* offset : {"", " %Ez"}) {
      if (absl::ParseTime(absl::StrCat("%E4Y-%m-%d", clock, offset), text,
                          &value, nullptr) &&
          value != absl::InfinitePast() && value != absl::InfiniteFuture()) {
        return absl::OkStatus();
      }
    }
  }
  return absl::InvalidArgumentError(
      "expected a time such as 2026-03-01 or 2026-03-01T12:30:00Z");
}

std::string DefaultText(const absl::Duration& value) {
  if (value == absl::InfiniteDuration()) return "";
  if (value >= kDay && value % kDay == absl::ZeroDuration()) {
    return absl::StrCat(value / kDay, "d");
  }
  return absl::FormatDuration(value);
}

std::string DefaultText(const ByteSize& value) {
  if (value.bytes == 0) return "";
  int64_t count = value.bytes;
  size_t prefix = 0;
  for (; count % 1024 == 0 && prefix + 1 < std::size(kSizePrefixes); ++prefix) {
    count /= 1024;
  }
  return absl::StrCat(count, kSizePrefixes[prefix], "B");
}

}  // namespace stoa::apps
