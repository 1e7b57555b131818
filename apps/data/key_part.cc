#include "apps/data/key_part.h"

#include "absl/strings/str_cat.h"

namespace stoa::apps::data::internal {
namespace {

// In a string, a zero byte is followed by one of these. As kEnd is the lower, a
// string sorts before all that continue it.
constexpr char kEnd = '\x01';
constexpr char kLiteral = '\xFF';

char MaskOf(Shape shape) { return shape.descending ? '\xFF' : '\0'; }

bool IsAsItIs(Shape shape) { return !shape.descending && !shape.reversed; }

}  // namespace

void AppendOpenString(absl::string_view text, Shape shape, std::string& key) {
  if (IsAsItIs(shape) && text.find('\0') == absl::string_view::npos) {
    key.append(text.data(), text.size());
    return;
  }
  const char mask = MaskOf(shape);
  for (size_t i = 0; i < text.size(); ++i) {
    const char byte = text[shape.reversed ? text.size() - 1 - i : i];
    key.push_back(byte ^ mask);
    if (byte == '\0') key.push_back(kLiteral ^ mask);
  }
}

void AppendString(absl::string_view text, Shape shape, std::string& key) {
  AppendOpenString(text, shape, key);
  key.push_back(MaskOf(shape));
  key.push_back(kEnd ^ MaskOf(shape));
}

bool TakeString(absl::string_view& key, Shape shape, std::string& text) {
  const char mask = MaskOf(shape);
  text.clear();
  while (true) {
    const size_t zero = key.find(mask);
    if (zero == absl::string_view::npos || zero + 1 == key.size()) return false;
    const char meaning = key[zero + 1] ^ mask;
    if (meaning != kEnd && meaning != kLiteral) return false;
    text.append(key.data(), meaning == kEnd ? zero : zero + 1);
    key.remove_prefix(zero + 2);
    if (meaning == kEnd) break;
  }
  if (shape.descending) {
    for (char& byte : text) byte ^= mask;
  }
  if (shape.reversed) std::reverse(text.begin(), text.end());
  return true;
}

std::string ShapeName(std::string type, Shape shape) {
  if (shape.descending) type = absl::StrCat("desc(", type, ")");
  if (shape.reversed) type = absl::StrCat("rev(", type, ")");
  if (shape.salts == 0) return type;
  return absl::StrCat("salted", shape.salts, "(", type, ")");
}

// FNV-1a. Its low bits depend only on the low bits of each byte, so
// MurmurHash3's finalizer mixes it before the remainder is taken.
char SaltOf(absl::string_view hashed, int salts) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : hashed) {
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  }
  hash = (hash ^ (hash >> 33)) * 0xFF51AFD7ED558CCD;
  hash = (hash ^ (hash >> 33)) * 0xC4CEB9FE1A85EC53;
  return static_cast<char>((hash ^ (hash >> 33)) % salts);
}

}  // namespace stoa::apps::data::internal
