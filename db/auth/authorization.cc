#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "db/auth/gate.h"

namespace stoa::auth {

absl::StatusOr<Login> ParseAuthorization(absl::string_view header) {
  if (header.empty()) return Login();
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(header, absl::MaxSplits(' ', 1));
  const absl::string_view value = absl::StripAsciiWhitespace(parts.second);
  if (absl::EqualsIgnoreCase(parts.first, "Bearer") && !value.empty()) {
    return Login{.token = std::string(value)};
  }
  std::string decoded;
  if (absl::EqualsIgnoreCase(parts.first, "Basic") &&
      absl::Base64Unescape(value, &decoded) &&
      absl::StrContains(decoded, ':')) {
    const size_t colon = decoded.find(':');
    return Login{decoded.substr(0, colon), decoded.substr(colon + 1)};
  }
  return absl::UnauthenticatedError(
      "the authorization must be 'Basic' and the Base64 of user:password, or "
      "'Bearer' and a token");
}

std::string ToAuthorization(const Login& login) {
  if (login.empty()) return "";
  if (!login.token.empty()) return "Bearer " + login.token;
  return "Basic " +
         absl::Base64Escape(absl::StrCat(login.user, ":", login.password));
}

}  // namespace stoa::auth
