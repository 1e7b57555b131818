#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "apps/http/message.h"

namespace stoa::fsstore::dav {

inline constexpr char kMethods[] =
    "OPTIONS, GET, HEAD, PUT, DELETE, MKCOL, COPY, MOVE, PROPFIND, PROPPATCH, "
    "LOCK, UNLOCK";

// An error with an HTTP status of its own. `condition` is the XML of one of
// RFC 4918's precondition elements, or empty.
absl::Status Refusal(int http_status, absl::string_view message,
                     absl::string_view condition = "");

// A DAV:error for a Refusal, or for an error of the store.
apps::http::Response ErrorResponse(const absl::Status& error);

}  // namespace stoa::fsstore::dav
