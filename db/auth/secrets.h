#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::auth {

// From the system's generator, in hexadecimal.
std::string RandomHex(size_t bytes);

// A fast hash of 32 bytes. It protects only a secret that cannot be guessed.
std::string Digest(absl::string_view secret);

// Takes as long wherever the two differ.
bool SameSecret(absl::string_view a, absl::string_view b);

// Argon2id with a new salt, in the PHC string format, which names its costs.
absl::StatusOr<std::string> HashPassword(absl::string_view password);
bool PasswordMatches(const std::string& hash, absl::string_view password);

}  // namespace stoa::auth
