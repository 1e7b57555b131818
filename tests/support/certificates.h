#pragma once

#include <string>

#include "stoa/login.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

// A throw-away certificate authority. Its files last as long as it does.
class Authority {
 public:
  Authority();

  // Trusts this authority, and shows no certificate.
  TlsFiles Trust() const { return {.ca = folder_ / "ca.pem"}; }
  // Also has a certificate with this common name. It is good for a client, and
  // for a server at localhost or 127.0.0.1.
  TlsFiles Issue(const std::string& name) const;

 private:
  const TempFolder folder_;
};

}  // namespace stoa::test
