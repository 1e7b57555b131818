#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace stoa::apps {

// Text from a user, safe for a terminal: control characters and bytes that
// are not UTF-8 become \xNN.
std::string Displayable(absl::string_view text);

// Displayable, in quotes, and shortened if it is long. For messages.
std::string Quoted(absl::string_view text);

// The terminal columns that Displayable text takes.
int DisplayWidth(absl::string_view text);

// Whether it is UTF-8 with no control characters but tabs and line feeds.
bool IsPlainText(absl::string_view text);

// One spelling for text that looks the same: composed (NFC), with plain spaces,
// and none at either end. Text that is not UTF-8 is only trimmed.
std::string Canonical(absl::string_view text);

// Canonical, and with look-alikes such as full-width letters replaced (NFKC).
std::string CanonicalWord(absl::string_view text);

// Whether two field names differ at most in letter case, spaces, '_' and '-'.
bool SameName(absl::string_view a, absl::string_view b);

// A CRC-64 of `bytes`, continuing `previous`. It is stored, so it never
// changes.
uint64_t Fingerprint(absl::string_view bytes, uint64_t previous = 0);

}  // namespace stoa::apps
