#include "fsstore/serve/conditions.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace stoa::fsstore {
namespace {

using apps::http::Request;

constexpr char kDateFormat[] = "%a, %d %b %E4Y %H:%M:%S GMT";

enum class Comparison : uint8_t { kStrong, kWeak };

// Our tags hold no comma, so cutting a foreign one in two does no harm.
bool Names(absl::string_view tags, const Info* current, Comparison comparison) {
  if (current == nullptr) return false;
  const std::string wanted = EntityTag(*current);
  for (absl::string_view tag : absl::StrSplit(tags, ',')) {
    tag = absl::StripAsciiWhitespace(tag);
    if (comparison == Comparison::kWeak) absl::ConsumePrefix(&tag, "W/");
    if (tag == "*" || tag == wanted) return true;
  }
  return false;
}

// Nullopt if the header is missing or is no date.
std::optional<bool> ChangedSince(const Request& request,
                                 absl::string_view header, const Info& info) {
  const auto date = ParseHttpDate(request.Header(header).value_or(""));
  if (!date) return std::nullopt;
  return absl::ToUnixSeconds(info.modified) > absl::ToUnixSeconds(*date);
}

}  // namespace

std::string EntityTag(const Info& info) {
  return absl::StrCat("\"", info.etag, "\"");
}

std::string HttpDate(absl::Time time) {
  return absl::FormatTime(kDateFormat, time, absl::UTCTimeZone());
}

std::optional<absl::Time> ParseHttpDate(absl::string_view text) {
  if (text.empty()) return std::nullopt;
  for (const char* format :
       {kDateFormat, "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, &time, nullptr) &&
        time != absl::InfiniteFuture() && time != absl::InfinitePast()) {
      return time;
    }
  }
  return std::nullopt;
}

bool HasConditions(const Request& request) {
  return request.Header("if-match") || request.Header("if-none-match") ||
         request.Header("if-unmodified-since");
}

absl::Status CheckConditions(const Request& request, const Info* current) {
  if (const auto tags = request.Header("if-match")) {
    if (!Names(*tags, current, Comparison::kStrong)) {
      return absl::AbortedError("If-Match does not name the current content");
    }
  } else if (current != nullptr &&
             ChangedSince(request, "if-unmodified-since", *current) == true) {
    return absl::AbortedError("it has changed since If-Unmodified-Since");
  }
  const auto unwanted = request.Header("if-none-match");
  if (unwanted && request.method != "GET" && request.method != "HEAD" &&
      Names(*unwanted, current, Comparison::kWeak)) {
    return absl::AbortedError("If-None-Match names what is there");
  }
  return absl::OkStatus();
}

bool ClientIsCurrent(const Request& request, const Info& current) {
  if (const auto tags = request.Header("if-none-match")) {
    return Names(*tags, &current, Comparison::kWeak);
  }
  return ChangedSince(request, "if-modified-since", current) == false;
}

}  // namespace stoa::fsstore
