#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/rights.h"

namespace stoa::apps::http {

struct Request {
  // `name` is in lower case. Each returns nullopt if there is none.
  std::optional<absl::string_view> Header(absl::string_view name) const;
  std::optional<absl::string_view> Parameter(absl::string_view name) const;

  std::string method;
  std::string path;  // As it was sent, with its % escapes and no query.
  // The segments that the route's "*" matched, decoded one by one.
  std::vector<std::string> rest;
  std::multimap<std::string, std::string, std::less<>> parameters;  // Decoded.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;  // Empty for an upload.
  User user;         // On a public route, one with no name and no rights.
  std::string peer;  // The IP address of the client.
};

// For one segment of a path, or one value of a query.
std::string PercentEncode(absl::string_view text);
// Decodes the segments of "/a/b%20c/", leaving out empty ones. "+" stays "+".
// Refuses a bad escape, a zero byte, "." and "..".
absl::StatusOr<std::vector<std::string>> SplitPath(absl::string_view path);
absl::StatusOr<std::string> PercentDecode(absl::string_view text);

// In quotes, with U+FFFD for bytes that are not UTF-8.
std::string JsonString(absl::string_view text);
// For the text of an element or of a quoted attribute.
std::string EscapeHtml(absl::string_view text);

// Returns the next piece of a body, or an empty one at its end. It may block.
// An error breaks the connection, so that the client cannot take what it has
// for the whole. It is destroyed when the client leaves.
using BodySource = absl::AnyInvocable<absl::StatusOr<std::string>()>;

struct Response {
  static Response Text(std::string text, int status = 200);
  static Response Json(std::string json, int status = 200);
  // The HTTP status that fits the code, and {"error": message}.
  static Response Error(const absl::Status& status);

  // Replaces a header of that name, also one that the server would add. An
  // empty value leaves it out.
  Response& Set(std::string name, std::string value);
  // Has a browser save the body under this name, which may be any text.
  Response& AsDownload(absl::string_view file_name);

  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  BodySource stream;                    // If set, in place of `body`.
  std::optional<int64_t> stream_bytes;  // If not known, it is sent in chunks.
};

// Takes a request's body as it arrives. If the client leaves first, it is
// destroyed without Finish.
class Upload {
 public:
  virtual ~Upload() = default;

  virtual absl::Status Write(absl::string_view piece) = 0;
  virtual absl::StatusOr<Response> Finish() = 0;
};

}  // namespace stoa::apps::http
