#include "apps/http/internal/certificates.h"

#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

#include <memory>

namespace stoa::apps::http {
namespace {

using Certificate =
    std::unique_ptr<gnutls_x509_crt_int, decltype(&gnutls_x509_crt_deinit)>;

// Null if it is damaged.
Certificate Import(const gnutls_datum_t& data, gnutls_x509_crt_fmt_t format) {
  gnutls_x509_crt_t made = nullptr;
  gnutls_x509_crt_init(&made);
  Certificate certificate(made, gnutls_x509_crt_deinit);
  if (gnutls_x509_crt_import(made, &data, format) < 0) certificate.reset();
  return certificate;
}

gnutls_datum_t DatumOf(std::string& text) {
  return {reinterpret_cast<unsigned char*>(text.data()),
          static_cast<unsigned>(text.size())};
}

}  // namespace

std::string CertifiedName(void* session) {
  auto* const tls = static_cast<gnutls_session_t>(session);
  std::string client_use = GNUTLS_KP_TLS_WWW_CLIENT;
  gnutls_typed_vdata_st purpose{GNUTLS_DT_KEY_PURPOSE_OID,
                                DatumOf(client_use).data, 0};
  unsigned count = 0;
  unsigned faults = 0;
  const gnutls_datum_t* const chain = gnutls_certificate_get_peers(tls, &count);
  if (count == 0 ||
      gnutls_certificate_verify_peers(tls, &purpose, 1, &faults) < 0 ||
      faults != 0) {
    return "";
  }
  const Certificate certificate = Import(chain[0], GNUTLS_X509_FMT_DER);
  char name[256];
  size_t size = sizeof(name);
  if (certificate == nullptr ||
      gnutls_x509_crt_get_dn_by_oid(certificate.get(),
                                    GNUTLS_OID_X520_COMMON_NAME, 0, 0, name,
                                    &size) < 0) {
    return "";
  }
  return {name, size};
}

bool CertificateCovers(absl::string_view pem, const std::string& name) {
  std::string text(pem);
  const Certificate certificate = Import(DatumOf(text), GNUTLS_X509_FMT_PEM);
  return certificate != nullptr &&
         gnutls_x509_crt_check_hostname(certificate.get(), name.c_str()) != 0;
}

}  // namespace stoa::apps::http
