#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/auth/tls.h"
#include "stoa/database.h"

namespace stoa::rpc {

struct DialOptions {
  // Reads the TLS files, and checks that the login is whole.
  static absl::StatusOr<DialOptions> From(const OpenOptions& options);

  // How long Dial, and each admin call, waits for the server to answer at all.
  absl::Duration connect_timeout = absl::Seconds(10);
  // A server that is silent for this long is pinged, and after as long again
  // its calls are kLost.
  absl::Duration keepalive = absl::Seconds(10);

  std::string authorization;  // Goes with every call.
  auth::TlsText tls;
  bool tls_on_loopback = false;
  bool tls_elsewhere = false;
};

}  // namespace stoa::rpc
