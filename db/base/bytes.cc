#include "stoa/bytes.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace stoa {

std::string KeyAfter(absl::string_view key) { return std::string(key) + '\0'; }

std::string PrefixEnd(absl::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!end.empty()) ++end.back();
  return end;
}

std::string Printable(absl::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (absl::ascii_isprint(byte) && byte != '\\') {
      text += byte;
    } else {
      absl::StrAppendFormat(&text, "\\x%02X", static_cast<uint8_t>(byte));
    }
  }
  return text;
}

}  // namespace stoa
