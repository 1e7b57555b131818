#include "tests/support/certificates.h"

#include <cstdlib>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace stoa::test {
namespace {

// Makes STEM.pem and STEM.key.
void Request(const std::string& stem, const std::string& name,
             const std::string& options) {
  const std::string command = absl::StrCat(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
      "-days 2 -subj '/CN=",
      name, "' -out '", stem, ".pem' -keyout '", stem, ".key' ", options,
      " 2>/dev/null");
  // NOLINTNEXTLINE(cert-env33-c, concurrency-mt-unsafe)
  if (std::system(command.c_str()) != 0) throw std::runtime_error(command);
}

}  // namespace

Authority::Authority() { Request(folder_ / "ca", "test authority", ""); }

TlsFiles Authority::Issue(const std::string& name) const {
  const std::string stem = folder_ / ("for-" + name);
  Request(stem, name,
          absl::StrCat("-CA '", folder_ / "ca.pem", "' -CAkey '",
                       folder_ / "ca.key",
                       "' -addext basicConstraints=CA:FALSE -addext "
                       "subjectAltName=DNS:localhost,IP:127.0.0.1"));
  return {Trust().ca, stem + ".pem", stem + ".key"};
}

}  // namespace stoa::test
