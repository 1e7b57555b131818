#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace stoa::ads {

// Text from an event, safe for a terminal: control characters and bytes that
// are not UTF-8 become \xNN.
std::string Displayable(absl::string_view text);

// Displayable, in quotes, and shortened if it is long. For messages.
std::string Quoted(absl::string_view text);

// The terminal columns that Displayable text takes.
int DisplayWidth(absl::string_view text);

bool IsUtf8(absl::string_view text);

// Whether two field names differ at most in letter case, spaces, '_' and '-'.
bool SameName(absl::string_view a, absl::string_view b);

// A CRC-64 of `bytes`, continuing `previous`. It is stored, so it never
// changes.
uint64_t Fingerprint(absl::string_view bytes, uint64_t previous = 0);

}  // namespace stoa::ads
