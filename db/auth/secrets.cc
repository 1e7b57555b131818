#include "db/auth/secrets.h"

#include <sodium.h>

#include "absl/strings/escaping.h"
#include "db/base/check.h"

namespace stoa::auth {
namespace {

constexpr int kArgonPasses = 2;
constexpr size_t kArgonBytes = 19 << 20;

void StartSodium() {
  static const int kResult = sodium_init();
  STOA_CHECK(kResult >= 0);
}

}  // namespace

std::string RandomHex(size_t bytes) {
  StartSodium();
  std::string random(bytes, '\0');
  randombytes_buf(random.data(), bytes);
  return absl::BytesToHexString(random);
}

std::string Digest(absl::string_view secret) {
  StartSodium();
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.data()),
                     digest.size(),
                     reinterpret_cast<const unsigned char*>(secret.data()),
                     secret.size(), /*key=*/nullptr, 0);
  return digest;
}

bool SameSecret(absl::string_view a, absl::string_view b) {
  return a.size() == b.size() &&
         sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

absl::StatusOr<std::string> HashPassword(absl::string_view password) {
  StartSodium();
  char hash[crypto_pwhash_STRBYTES];
  if (crypto_pwhash_str_alg(hash, password.data(), password.size(),
                            kArgonPasses, kArgonBytes,
                            crypto_pwhash_ALG_ARGON2ID13) != 0) {
    return absl::ResourceExhaustedError("no memory to hash the password");
  }
  return hash;
}

bool PasswordMatches(const std::string& hash, absl::string_view password) {
  StartSodium();
  return crypto_pwhash_str_verify(hash.c_str(), password.data(),
                                  password.size()) == 0;
}

}  // namespace stoa::auth
