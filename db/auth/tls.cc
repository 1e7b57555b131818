#include "db/auth/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <cerrno>
#include <fstream>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

// A bundle of every public authority has about 200 KB.
constexpr std::streamsize kMostPemBytes = 4 << 20;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  std::ifstream file(path);
  std::string text(kMostPemBytes, '\0');
  if (!file || file.read(text.data(), kMostPemBytes).bad()) {
    return absl::ErrnoToStatus(errno, "cannot read " + path);
  }
  return text.substr(0, file.gcount());
}

Bio Over(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
          BIO_free};
}

absl::StatusOr<Certificate> FirstCertificate(const std::string& path,
                                             const std::string& text) {
  Certificate certificate(
      PEM_read_bio_X509(Over(text).get(), nullptr, nullptr, nullptr),
      X509_free);
  if (certificate != nullptr) return certificate;
  return absl::InvalidArgumentError(path + " holds no certificate in PEM form");
}

absl::Status CheckIdentity(const TlsFiles& files, const TlsText& text) {
  STOA_ASSIGN_OR_RETURN(const Certificate certificate,
                        FirstCertificate(files.certificate, text.certificate));
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the certificate in ", files.certificate, " has expired"));
  }
  // Given no passphrase at all, OpenSSL would ask the terminal.
  char passphrase[] = "";
  const Key key(PEM_read_bio_PrivateKey(Over(text.key).get(), nullptr, nullptr,
                                        passphrase),
                EVP_PKEY_free);
  if (key == nullptr) {
    return absl::InvalidArgumentError(
        files.key + " holds no private key in PEM form without a passphrase");
  }
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(files.key, " is not the key of the first certificate in ",
                     files.certificate));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TlsText> TlsText::Load(const TlsFiles& files) {
  if (files.empty()) return TlsText();
  if (files.certificate.empty() != files.key.empty()) {
    return absl::InvalidArgumentError(
        "a TLS certificate and its key must be given together");
  }
  const absl::Cleanup forget_errors = [] { ERR_clear_error(); };
  TlsText text;
  STOA_ASSIGN_OR_RETURN(text.ca, ReadPem(files.ca));
  STOA_ASSIGN_OR_RETURN(text.certificate, ReadPem(files.certificate));
  STOA_ASSIGN_OR_RETURN(text.key, ReadPem(files.key));
  if (!files.ca.empty()) {
    STOA_RETURN_IF_ERROR(FirstCertificate(files.ca, text.ca).status());
  }
  if (!files.key.empty()) STOA_RETURN_IF_ERROR(CheckIdentity(files, text));
  return text;
}

absl::StatusOr<Protection> Protect(absl::string_view host, bool is_loopback,
                                   const ServerSecurity& security) {
  if (!security.tls.empty() && security.tls.certificate.empty()) {
    return absl::InvalidArgumentError(
        "a server with TLS needs --tls-certificate and --tls-key");
  }
  const bool exposed = !is_loopback && !security.insecure;
  if (exposed && security.tls.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--bind ", host,
        " is not a loopback address, so it needs TLS and logins: give "
        "--tls-certificate and --tls-key. Or give --insecure, if whoever "
        "reaches it may read and change everything"));
  }
  STOA_ASSIGN_OR_RETURN(TlsText tls, TlsText::Load(security.tls));
  return Protection{std::move(tls), exposed};
}

}  // namespace stoa::auth
