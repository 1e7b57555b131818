#include "apps/http/message.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "stoa/status.h"

namespace stoa::apps::http {
namespace {

template <typename Map>
std::optional<absl::string_view> FirstOf(const Map& map,
                                         absl::string_view name) {
  const auto found = map.lower_bound(name);
  if (found == map.end() || found->first != name) return std::nullopt;
  return found->second;
}

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

std::optional<absl::string_view> Request::Header(absl::string_view name) const {
  return FirstOf(headers, name);
}

std::optional<absl::string_view> Request::Parameter(
    absl::string_view name) const {
  return FirstOf(parameters, name);
}

std::string PercentEncode(absl::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || absl::StrContains("-._~", c)) {
      encoded += c;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<uint8_t>(c));
    }
  }
  return encoded;
}

absl::StatusOr<std::string> PercentDecode(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
    } else if (i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
               absl::ascii_isxdigit(text[i + 2])) {
      decoded += absl::HexStringToBytes(text.substr(i + 1, 2));
      i += 2;
    } else {
      return absl::InvalidArgumentError(
          "a % must come before two hexadecimal digits; write % itself as %25");
    }
  }
  return decoded;
}

absl::StatusOr<std::vector<std::string>> SplitPath(absl::string_view path) {
  std::vector<std::string> segments;
  for (const absl::string_view raw :
       absl::StrSplit(path, '/', absl::SkipEmpty())) {
    STOA_ASSIGN_OR_RETURN(std::string segment, PercentDecode(raw));
    if (segment == "." || segment == ".." || absl::StrContains(segment, '\0')) {
      return absl::InvalidArgumentError(
          "a path cannot hold '.', '..' or a zero byte");
    }
    segments.push_back(std::move(segment));
  }
  return segments;
}

std::string JsonString(absl::string_view text) {
  return nlohmann::json(std::string(text))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string EscapeHtml(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"'", "&#39;"}});
}

Response Response::Text(std::string text, int status) {
  return {.status = status,
          .headers = {{"Content-Type", "text/plain; charset=utf-8"}},
          .body = std::move(text)};
}

Response Response::Json(std::string json, int status) {
  return {.status = status,
          .headers = {{"Content-Type", "application/json"}},
          .body = std::move(json)};
}

Response Response::Error(const absl::Status& status) {
  return Json(absl::StrCat("{\"error\":", JsonString(status.message()), "}\n"),
              HttpStatusOf(status.code()));
}

Response& Response::Set(std::string name, std::string value) {
  std::erase_if(headers, [&](const auto& header) {
    return absl::EqualsIgnoreCase(header.first, name);
  });
  headers.emplace_back(std::move(name), std::move(value));
  return *this;
}

Response& Response::AsDownload(absl::string_view file_name) {
  // The first form is for clients that do not know the second, of RFC 6266.
  std::string plain(file_name);
  for (char& c : plain) {
    if (!absl::ascii_isprint(c) || absl::StrContains("\"\\/%;", c)) c = '_';
  }
  return Set("Content-Disposition",
             absl::StrCat("attachment; filename=\"", plain,
                          "\"; filename*=UTF-8''", PercentEncode(file_name)));
}

}  // namespace stoa::apps::http
