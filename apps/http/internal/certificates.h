#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace stoa::apps::http {

// The common name of the client's certificate, if a trusted authority made it
// for a client and it is valid now. `session` is a gnutls_session_t.
std::string CertifiedName(void* session);

// Whether the first certificate in `pem` is for the host `name`.
bool CertificateCovers(absl::string_view pem, const std::string& name);

}  // namespace stoa::apps::http
