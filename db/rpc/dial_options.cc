#include "db/rpc/dial_options.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "db/auth/gate.h"
#include "stoa/status.h"

namespace stoa::rpc {

absl::StatusOr<DialOptions> DialOptions::From(const OpenOptions& options) {
  const Login& login = options.login;
  if (login.token.empty() ? login.user.empty() != login.password.empty()
                          : !login.user.empty() || !login.password.empty()) {
    return absl::InvalidArgumentError(
        "a login is either a user with a password, or a token");
  }
  // gRPC ends the process over a header that has any other byte.
  if (!std::ranges::all_of(login.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        "the token has a space or another character that no token has");
  }
  STOA_ASSIGN_OR_RETURN(auth::TlsText tls, auth::TlsText::Load(options.tls));
  const bool asked = !tls.empty();
  return DialOptions{
      .connect_timeout = options.connect_timeout,
      .authorization = auth::ToAuthorization(login),
      .tls = std::move(tls),
      .tls_on_loopback = asked,
      .tls_elsewhere = asked || (!login.empty() && !options.insecure)};
}

}  // namespace stoa::rpc
