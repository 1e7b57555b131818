#pragma once

#include <string>

#include "absl/status/statusor.h"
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

}  // namespace stoa::auth
