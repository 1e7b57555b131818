#include "apps/data/key_part.h"

#include "absl/strings/str_cat.h"

namespace stoa::apps::data::internal {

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
