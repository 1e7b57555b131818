#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "apps/http/message.h"
#include "fsstore/store/info.h"

// HTTP's validators and conditional requests (RFC 9110, section 13).
namespace stoa::fsstore {

// With its quotes.
std::string EntityTag(const Info& info);

// Such as "Sun, 06 Nov 1994 08:49:37 GMT".
std::string HttpDate(absl::Time time);
std::optional<absl::Time> ParseHttpDate(absl::string_view text);

// Whether CheckConditions has anything to check.
bool HasConditions(const apps::http::Request& request);

// ABORTED unless If-Match and If-Unmodified-Since hold, and for anything but
// GET and HEAD also If-None-Match. `current` is null if nothing is there.
absl::Status CheckConditions(const apps::http::Request& request,
                             const Info* current);

// Whether a GET's If-None-Match or If-Modified-Since says that the client has
// this content already.
bool ClientIsCurrent(const apps::http::Request& request, const Info& current);

}  // namespace stoa::fsstore
