#include "fsstore/dav/refusal.h"

#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "fsstore/dav/xml.h"
#include "stoa/log.h"

namespace stoa::fsstore::dav {
namespace {

constexpr char kStatusKey[] = "stoa/dav-status";
constexpr char kConditionKey[] = "stoa/dav-condition";

std::string Payload(const absl::Status& error, absl::string_view key) {
  return std::string(error.GetPayload(key).value_or(absl::Cord()));
}

int HttpStatus(const absl::Status& error) {
  if (int own = 0; absl::SimpleAtoi(Payload(error, kStatusKey), &own)) {
    return own;
  }
  switch (error.code()) {
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kAborted:
      return 412;
    case absl::StatusCode::kFailedPrecondition:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 507;
    default:
      return apps::http::Response::Error(error).status;
  }
}

}  // namespace

absl::Status Refusal(int http_status, absl::string_view message,
                     absl::string_view condition) {
  absl::Status error = absl::FailedPreconditionError(message);
  error.SetPayload(kStatusKey, absl::Cord(absl::StrCat(http_status)));
  error.SetPayload(kConditionKey, absl::Cord(condition));
  return error;
}

apps::http::Response ErrorResponse(const absl::Status& error) {
  const int status = HttpStatus(error);
  if (status >= 500 && status != 502)
    Log(LogLevel::kWarning, "WebDAV: %s", error.message());
  apps::http::Response response = XmlResponse(
      status,
      absl::StrCat("<D:error xmlns:D=\"DAV:\">", Payload(error, kConditionKey),
                   "<message xmlns=\"urn:stoa:fsstore\">",
                   XmlText(error.message()), "</message></D:error>"));
  if (status == 405) response.Set("Allow", kMethods);
  return response;
}

}  // namespace stoa::fsstore::dav
