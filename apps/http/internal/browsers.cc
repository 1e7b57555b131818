#include "apps/http/internal/browsers.h"

#include <arpa/inet.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "apps/http/internal/certificates.h"
#include "stoa/bytes.h"

namespace stoa::apps::http {
namespace {

// Of "Example.org.:8080" or "[::1]:8080".
std::string NameOf(absl::string_view host) {
  const char end = absl::ConsumePrefix(&host, "[") ? ']' : ':';
  return absl::AsciiStrToLower(
      absl::StripSuffix(host.substr(0, host.find(end)), "."));
}

bool IsIpAddress(const std::string& name) {
  in6_addr unused;
  return inet_pton(AF_INET, name.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &unused) == 1;
}

}  // namespace

absl::Status KnownHosts::Check(const Request& request) const {
  const std::string name = NameOf(request.Header("host").value_or("localhost"));
  const auto matches = [&](const auto& known) { return NameOf(known) == name; };
  if (name == "localhost" || IsIpAddress(name) ||
      std::ranges::any_of(names, matches) ||
      (!certificate.empty() && CertificateCovers(certificate, name))) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("this server is not known as '", Printable(name),
                   "'; if it should be, start it with --host and that name"));
}

bool IsSafeMethod(const Request& request) {
  return request.method == "GET" || request.method == "HEAD";
}

absl::Status CheckOrigin(const Request& request) {
  if (IsSafeMethod(request)) return absl::OkStatus();
  bool own = true;
  if (const auto site = request.Header("sec-fetch-site")) {
    own = *site == "same-origin" || *site == "none";
  } else if (auto origin = request.Header("origin")) {
    // Browsers send the first only to loopback and over TLS.
    own = (absl::ConsumePrefix(&*origin, "http://") ||
           absl::ConsumePrefix(&*origin, "https://")) &&
          absl::EqualsIgnoreCase(*origin, request.Header("host").value_or(""));
  }
  if (own) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "the request comes from a page of another origin");
}

absl::Status CheckSentByScript(const Request& request) {
  if (IsSafeMethod(request) || request.Header("x-requested-with")) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "with a session, this method needs the header X-Requested-With");
}

void AddDefaultHeaders(Response& response) {
  constexpr std::pair<const char*, const char*> kDefaults[] = {
      {"Content-Security-Policy",
       "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
       "form-action 'self'; frame-ancestors 'self'"},
      {"X-Frame-Options", "SAMEORIGIN"},
      {"X-Content-Type-Options", "nosniff"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"},
      // With none, a browser would guess.
      {"Content-Type", "application/octet-stream"}};
  for (const auto& fallback : kDefaults) {
    if (std::ranges::none_of(response.headers, [&](const auto& header) {
          return absl::EqualsIgnoreCase(header.first, fallback.first);
        })) {
      response.headers.emplace_back(fallback);
    }
  }
}

}  // namespace stoa::apps::http
