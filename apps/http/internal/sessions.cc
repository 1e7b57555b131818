#include "apps/http/internal/sessions.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "apps/http/internal/browsers.h"
#include "stoa/status.h"

namespace stoa::apps::http {

absl::Span<const Asset> LoginTemplate();
absl::Span<const Asset> LoginAssets();

namespace {

constexpr absl::Duration kSessionLifetime = absl::Hours(24 * 7);
constexpr size_t kSessionsPerUser = 50;

// Whether the response will be shown as a page.
bool IsNavigation(const Request& request) {
  return request.Header("sec-fetch-mode") == "navigate";
}

// The prefix keeps a neighbouring host, or plain HTTP, from setting it.
std::string CookieName(absl::string_view service, bool has_tls) {
  return absl::StrCat(has_tls ? "__Host-" : "", PercentEncode(service),
                      "_session");
}

Login ParseLoginForm(absl::string_view body) {
  Login login;
  for (const absl::string_view field : absl::StrSplit(body, '&')) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(field, absl::MaxSplits('=', 1));
    const std::string value =
        PercentDecode(absl::StrReplaceAll(parts.second, {{"+", " "}}))
            .value_or("");
    // A phone's keyboard puts a space after a word.
    if (parts.first == "user") {
      login.user = std::string(absl::StripAsciiWhitespace(value));
    }
    if (parts.first == "password") login.password = value;
  }
  return login;
}

// Ends the user's oldest sessions.
absl::Status MakeRoomForSession(const Accounts& accounts,
                                const std::string& user,
                                const std::string& label) {
  STOA_ASSIGN_OR_RETURN(std::vector<TokenInfo> tokens,
                        accounts.ListTokens(user));
  std::erase_if(tokens, [&](const auto& one) { return one.label != label; });
  std::ranges::sort(tokens, std::greater(), &TokenInfo::expires);
  for (size_t i = kSessionsPerUser - 1; i < tokens.size(); ++i) {
    accounts.RevokeToken(user, tokens[i].id).IgnoreError();
  }
  return absl::OkStatus();
}

Response NameOf(absl::string_view user) {
  return Response::Json(absl::StrCat("{\"user\":", JsonString(user), "}\n"));
}

}  // namespace

Sessions::Sessions(std::string service, bool has_tls, Accounts accounts,
                   auth::Gate& gate)
    : service_(std::move(service)),
      has_tls_(has_tls),
      cookie_name_(CookieName(service_, has_tls)),
      accounts_(std::move(accounts)),
      gate_(gate) {}

absl::StatusOr<User> Sessions::Identify(const Request& request,
                                        const Caller& caller) const {
  STOA_ASSIGN_OR_RETURN(
      Login login,
      auth::ParseAuthorization(request.Header("authorization").value_or("")));
  if (const auto token = TokenOf(request); token && login.empty()) {
    absl::StatusOr<User> user = gate_.Admit({.login = {.token = *token}});
    if (user.ok()) STOA_RETURN_IF_ERROR(CheckSentByScript(request));
    // A cookie that has gone stale counts as none: nobody chose to send it.
    if (!absl::IsUnauthenticated(user.status())) return user;
  }
  return gate_.Admit({std::move(login), caller.certified_name, caller.address});
}

void Sessions::AskForLogin(const Request& request, Response& response) const {
  // A browser would answer a challenge with a dialog of its own, and there is
  // no logging out of that.
  if (IsNavigation(request) && IsSafeMethod(request)) {
    response = LoginPage("", "");
    response.status = 401;
  } else if (!request.Header("sec-fetch-site") &&
             !request.Header("x-requested-with") && !TokenOf(request) &&
             request.path != "/login") {
    response.Set("WWW-Authenticate",
                 absl::StrCat("Basic realm=\"", PercentEncode(service_),
                              "\", charset=\"UTF-8\""));
  }
}

Routes Sessions::MakeRoutes() const {
  Routes routes;
  routes.AddAssets(LoginAssets());
  routes.Add("GET", "/login", Who::Anyone(),
             [this](const Request& /*request*/) { return LoginPage("", ""); });
  routes.Add("POST", "/login", Who::Anyone(),
             [this](const Request& request) { return LogIn(request); });
  routes.Add("POST", "/logout", Who::Anyone(),
             [this](const Request& request) { return LogOut(request); });
  routes.Add("GET", "/whoami", Who::LoggedIn(),
             [](const Request& request) { return NameOf(request.user.name); });
  return routes;
}

std::optional<std::string> Sessions::TokenOf(const Request& request) const {
  for (absl::string_view cookie :
       absl::StrSplit(request.Header("cookie").value_or(""), ';')) {
    cookie = absl::StripAsciiWhitespace(cookie);
    if (absl::ConsumePrefix(&cookie, cookie_name_) &&
        absl::ConsumePrefix(&cookie, "=") && !cookie.empty()) {
      return std::string(cookie);
    }
  }
  return std::nullopt;
}

std::string Sessions::Cookie(absl::string_view token,
                             absl::Duration lifetime) const {
  return absl::StrCat(
      cookie_name_, "=", token, "; Path=/; HttpOnly; SameSite=Strict; Max-Age=",
      absl::ToInt64Seconds(lifetime), has_tls_ ? "; Secure" : "");
}

Response Sessions::LoginPage(absl::string_view user,
                             absl::string_view problem) const {
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"}},
          .body = absl::StrReplaceAll(LoginTemplate().front().content,
                                      {{"$SERVICE", EscapeHtml(service_)},
                                       {"$USER", EscapeHtml(user)},
                                       {"$PROBLEM", EscapeHtml(problem)}})};
}

Response Sessions::LogIn(const Request& request) const {
  const Login login = ParseLoginForm(request.body);
  const absl::StatusOr<std::string> token = StartSession(request, login);
  // Without TLS, a browser beyond loopback sends no Sec-Fetch-Mode.
  const bool wants_page =
      absl::StrContains(request.Header("accept").value_or(""), "text/html");
  if (!token.ok()) {
    Response error = Response::Error(token.status());
    if (!wants_page) return error;
    Response page = LoginPage(login.user, token.status().message());
    page.status = error.status;
    return page;
  }
  Response response = NameOf(absl::AsciiStrToLower(login.user));
  if (wants_page) response.Set("Location", "/").status = 303;
  response.Set("Set-Cookie", Cookie(*token, kSessionLifetime));
  return response;
}

absl::StatusOr<std::string> Sessions::StartSession(const Request& request,
                                                   const Login& login) const {
  if (login.user.empty() || login.password.empty()) {
    return absl::InvalidArgumentError("a user and a password are needed");
  }
  const auth::Proof proof{.login = login, .address = request.peer};
  STOA_ASSIGN_OR_RETURN(const User user, gate_.Admit(proof));
  if (const auto old = TokenOf(request))
    accounts_.RevokeToken(*old).IgnoreError();
  const std::string label = "session of " + service_;
  STOA_RETURN_IF_ERROR(MakeRoomForSession(accounts_, user.name, label));
  STOA_ASSIGN_OR_RETURN(
      std::string token,
      accounts_.CreateToken(user.name, label, kSessionLifetime));
  // A new password that was set meanwhile has not revoked this token.
  if (const absl::Status still = gate_.Admit(proof).status(); !still.ok()) {
    accounts_.RevokeToken(token).IgnoreError();
    return still;
  }
  return token;
}

absl::StatusOr<Response> Sessions::LogOut(const Request& request) const {
  if (const auto token = TokenOf(request)) {
    STOA_RETURN_IF_ERROR(CheckSentByScript(request));
    const absl::Status revoked = accounts_.RevokeToken(*token);
    if (!absl::IsNotFound(revoked)) STOA_RETURN_IF_ERROR(revoked);
  }
  Response response = Response::Json("{}\n");
  response.Set("Set-Cookie", Cookie("", absl::ZeroDuration()));
  return response;
}

}  // namespace stoa::apps::http
