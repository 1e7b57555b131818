#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "apps/http/internal/server.h"
#include "apps/http/routes.h"
#include "db/auth/gate.h"
#include "stoa/accounts.h"

namespace stoa::apps::http {

// The logins of HTTP. A browser's session is a token of its user's account, in
// a cookie, so it holds on every server of the service. Thread-safe.
class Sessions {
 public:
  // `gate` must outlive this.
  Sessions(std::string service, bool has_tls, Accounts accounts,
           auth::Gate& gate);

  // By the header Authorization, else the cookie, else the certificate.
  absl::StatusOr<User> Identify(const Request& request,
                                const Caller& caller) const;

  // Makes a 401 ask for a login, in the way that suits the client.
  void AskForLogin(const Request& request, Response& response) const;

  // The routes for logging in and out, which refer to this object.
  Routes MakeRoutes() const;

 private:
  std::optional<std::string> TokenOf(const Request& request) const;
  std::string Cookie(absl::string_view token, absl::Duration lifetime) const;
  Response LoginPage(absl::string_view user, absl::string_view problem) const;
  Response LogIn(const Request& request) const;
  absl::StatusOr<Response> LogOut(const Request& request) const;
  absl::StatusOr<std::string> StartSession(const Request& request,
                                           const Login& login) const;

  const std::string service_;
  const bool has_tls_;
  const std::string cookie_name_;
  const Accounts accounts_;
  auth::Gate& gate_;
};

}  // namespace stoa::apps::http
