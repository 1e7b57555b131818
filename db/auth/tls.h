#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/login.h"

namespace stoa::auth {

// The contents of TlsFiles.
struct TlsText {
  // Checks that each file holds what it should, that the key is the
  // certificate's, and that the certificate has not expired.
  static absl::StatusOr<TlsText> Load(const TlsFiles& files);

  bool empty() const { return ca.empty() && certificate.empty(); }

  std::string ca;
  std::string certificate;
  std::string key;
};

// What a server has been told.
struct ServerSecurity {
  TlsFiles tls;
  bool insecure = false;
};

struct Protection {
  TlsText tls;
  bool always_requires_login = false;
};

// The rule for every front: one that listens on a `host` beyond loopback needs
// TLS and logins, unless it is told to be insecure.
absl::StatusOr<Protection> Protect(absl::string_view host, bool is_loopback,
                                   const ServerSecurity& security);

}  // namespace stoa::auth
