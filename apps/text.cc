#include "apps/text.h"

#include <isa-l/crc64.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"

namespace stoa::apps {
namespace {

constexpr size_t kQuotedBytes = 80;

struct Character {
  absl::string_view bytes;
  int32_t code = -1;  // Negative for a byte that is not UTF-8.
};

const uint8_t* Bytes(absl::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

Character TakeCharacter(absl::string_view& text) {
  Character character;
  const auto size = utf8proc_iterate(Bytes(text), text.size(), &character.code);
  character.bytes = text.substr(0, size > 0 ? size : 1);
  text.remove_prefix(character.bytes.size());
  return character;
}

bool IsControl(int32_t code) {
  const utf8proc_property_t* property = utf8proc_get_property(code);
  switch (property->bidi_class) {
    case UTF8PROC_BIDI_CLASS_RLO:  // These would reverse the rest of the line.
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_RLI:
      return true;
    default:
      return property->category == UTF8PROC_CATEGORY_CC;
  }
}

std::string Normalize(absl::string_view text, int options) {
  const auto plain_spaces = [](int32_t code, void* /*unused*/) -> int32_t {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? ' ' : code;
  };
  uint8_t* mapped = nullptr;
  if (!std::all_of(text.begin(), text.end(), absl::ascii_isascii)) {
    const auto size = utf8proc_map_custom(
        Bytes(text), std::ssize(text), &mapped,
        static_cast<utf8proc_option_t>(options), plain_spaces, nullptr);
    if (size >= 0)
      text = {reinterpret_cast<char*>(mapped), static_cast<size_t>(size)};
  }
  std::string normal(absl::StripAsciiWhitespace(text));
  std::free(mapped);
  return normal;
}

// The next character that matters in a name, or 0 at its end.
char TakeNameCharacter(absl::string_view& name) {
  while (!name.empty()) {
    const char c = name.front();
    name.remove_prefix(1);
    if (c != ' ' && c != '_' && c != '-') return absl::ascii_tolower(c);
  }
  return 0;
}

}  // namespace

std::string Displayable(absl::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    if (next.code < 0 || IsControl(next.code)) {
      shown += Printable(next.bytes);
    } else {
      absl::StrAppend(&shown, next.bytes);
    }
  }
  return shown;
}

std::string Quoted(absl::string_view text) {
  return absl::StrCat("'", Displayable(text.substr(0, kQuotedBytes)),
                      text.size() > kQuotedBytes ? "...'" : "'");
}

int DisplayWidth(absl::string_view text) {
  int width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakeCharacter(text).code);
  return width;
}

bool IsPlainText(absl::string_view text) {
  while (!text.empty()) {
    const char c = text.front();
    if (absl::ascii_isprint(c) || c == '\t' || c == '\n') {
      text.remove_prefix(1);
    } else if (const int32_t code = TakeCharacter(text).code;
               code < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      return false;
    }
  }
  return true;
}

std::string Canonical(absl::string_view text) {
  return Normalize(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string CanonicalWord(absl::string_view text) {
  return Normalize(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
}

bool SameName(absl::string_view a, absl::string_view b) {
  while (true) {
    const char next = TakeNameCharacter(a);
    if (next != TakeNameCharacter(b)) return false;
    if (next == 0) return true;
  }
}

uint64_t Fingerprint(absl::string_view bytes, uint64_t previous) {
  return crc64_ecma_refl(previous, Bytes(bytes), bytes.size());
}

}  // namespace stoa::apps
