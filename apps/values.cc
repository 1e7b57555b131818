#include "apps/values.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace stoa::apps {
namespace {

// Each is 1024 times the one before.
constexpr absl::string_view kSizePrefixes[] = {"", "K", "M", "G", "T"};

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
