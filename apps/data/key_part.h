#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "apps/data/codec.h"
#include "apps/data/guid.h"

// The parts of a row key: std::string, an integer, bool, an enum, absl::Time or
// Guid, each alone or inside one of the wrappers below. Their bytes are a
// stored format, which docs/modelling.md describes.
namespace stoa::apps::data {

// Sorts the highest value first, such as the newest time.
template <typename T>
struct Descending {};

// Sorts by the last byte first. That scatters consecutive numbers, and brings
// together strings that end alike. It gives up the order of the values.
template <typename T>
struct Reversed {};

// Spreads the rows over `kSalts` key ranges, by a hash of this part and those
// before it. Scans still yield them in order. It may hold another wrapper.
template <int kSalts, typename Part>
struct Salted {};

inline constexpr int kMaxSalts = 64;

namespace internal {

// How a part lies in a key.
struct Shape {
  bool descending = false;
  bool reversed = false;
  int salts = 0;  // 0 unless it is the salted part.
};

template <typename T>
struct Part {
  static_assert(std::same_as<T, std::string> ||
                    (FixedWidth<T> && !std::floating_point<T>),
                "a key part is std::string, an integer, bool, an enum, "
                "absl::Time or Guid");
  using Value = T;
  static constexpr Shape kShape{};
};
template <typename T>
struct Part<Descending<T>> : Part<T> {
  static_assert(std::same_as<typename Part<T>::Value, T>,
                "Descending takes a plain type");
  static constexpr Shape kShape{.descending = true};
};
template <typename T>
struct Part<Reversed<T>> : Part<T> {
  static_assert(std::same_as<typename Part<T>::Value, T>,
                "Reversed takes a plain type");
  static constexpr Shape kShape{.reversed = true};
};
template <int kSalts, typename P>
struct Part<Salted<kSalts, P>> : Part<P> {
  static_assert(kSalts >= 2 && kSalts <= kMaxSalts, "a key has 2 to 64 salts");
  static_assert(Part<P>::kShape.salts == 0, "a part is salted only once");
  static constexpr Shape kShape{Part<P>::kShape.descending,
                                Part<P>::kShape.reversed, kSalts};
};

template <typename P>
using ValueOf = typename Part<P>::Value;
template <typename P>
concept StringPart = std::same_as<ValueOf<P>, std::string>;
// What a caller passes for a part.
template <typename P>
using ArgumentOf =
    std::conditional_t<StringPart<P>, absl::string_view, ValueOf<P>>;

// Whether the top bit is a sign, which must be flipped for negatives to sort
// first.
template <typename T>
constexpr bool HasSign() {
  if constexpr (Enum<T>) return std::is_signed_v<std::underlying_type_t<T>>;
  return std::is_signed_v<T> || std::same_as<T, absl::Time>;
}

// In a string, a zero byte is followed by one of these. As kEnd is the lower, a
// string sorts before all that continue it.
inline constexpr char kEnd = '\x01';
inline constexpr char kLiteral = '\xFF';
inline constexpr size_t kEndBytes = 2;

constexpr char MaskOf(Shape shape) { return shape.descending ? '\xFF' : '\0'; }

template <Shape kShape>
char* StoreString(absl::string_view text, char* to) {
  constexpr char kMask = MaskOf(kShape);
  for (size_t i = 0; i < text.size(); ++i) {
    const char byte = text[kShape.reversed ? text.size() - 1 - i : i];
    *to++ = byte ^ kMask;
    if (byte == '\0') *to++ = kLiteral ^ kMask;
  }
  *to++ = kMask;
  *to++ = kEnd ^ kMask;
  return to;
}

template <Shape kShape>
bool TakeString(absl::string_view& key, std::string& text) {
  constexpr char kMask = MaskOf(kShape);
  text.clear();
  for (char meaning = kLiteral; meaning != kEnd;) {
    const size_t zero = std::string_view(key.data(), key.size()).find(kMask);
    if (zero == std::string_view::npos || zero + 1 == key.size()) return false;
    meaning = key[zero + 1] ^ kMask;
    if (meaning != kEnd && meaning != kLiteral) return false;
    text.append(key.data(), meaning == kEnd ? zero : zero + 1);
    key.remove_prefix(zero + 2);
  }
  if constexpr (kShape.descending) {
    for (char& byte : text) byte ^= kMask;
  }
  if constexpr (kShape.reversed) std::reverse(text.begin(), text.end());
  return true;
}

// A whole word at a time: reading one back after a store to a byte of it would
// stall the processor.
template <size_t kBytes>
void FlipSign(char (&bytes)[kBytes]) {
  using Word = std::conditional_t < kBytes<8, uint8_t, uint64_t>;
  constexpr Word kTopBit = Word{1} << (8 * sizeof(Word) - 1);
  StoreBigEndian<Word>(LoadBigEndian<Word>(bytes) ^ kTopBit, bytes);
}

// Turns a fixed-width value's bytes into those of its shape, or back.
template <Shape kShape, size_t kBytes>
void Reshape(char (&bytes)[kBytes]) {
  if constexpr (kShape.reversed) std::reverse(bytes, bytes + kBytes);
  if constexpr (kShape.descending) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
  }
}

template <typename P>
size_t PartBytes(const ArgumentOf<P>& value) {
  if constexpr (StringPart<P>) {
    return value.size() + std::ranges::count(value, '\0') + kEndBytes;
  } else {
    return Fixed<ValueOf<P>>::kBytes;
  }
}

// Writes PartBytes, and returns the position after them.
template <typename P>
char* StorePart(const ArgumentOf<P>& value, char* to) {
  if constexpr (StringPart<P>) {
    return StoreString<Part<P>::kShape>(value, to);
  } else {
    char bytes[Fixed<ValueOf<P>>::kBytes];
    Fixed<ValueOf<P>>::Store(value, bytes);
    if constexpr (HasSign<ValueOf<P>>()) FlipSign(bytes);
    Reshape<Part<P>::kShape>(bytes);
    return std::copy_n(bytes, sizeof(bytes), to);
  }
}

template <typename P>
std::string EncodePart(const ArgumentOf<P>& value) {
  std::string bytes(PartBytes<P>(value), '\0');
  StorePart<P>(value, bytes.data());
  return bytes;
}

// Removes a part from the front of `key`. False if none of its kind is there.
template <typename P>
bool TakePart(absl::string_view& key, ValueOf<P>& value) {
  if constexpr (StringPart<P>) {
    return TakeString<Part<P>::kShape>(key, value);
  } else {
    char bytes[Fixed<ValueOf<P>>::kBytes];
    if (key.size() < sizeof(bytes)) return false;
    std::copy_n(key.data(), sizeof(bytes), bytes);
    key.remove_prefix(sizeof(bytes));
    Reshape<Part<P>::kShape>(bytes);
    if constexpr (HasSign<ValueOf<P>>()) FlipSign(bytes);
    return Fixed<ValueOf<P>>::Load(bytes, value);
  }
}

// Such as "salted8(desc(i64))".
std::string ShapeName(std::string type, Shape shape);

template <typename P>
std::string PartName() {
  using T = ValueOf<P>;
  std::string type =
      StringPart<P>                 ? "string"
      : std::same_as<T, absl::Time> ? "time"
      : std::same_as<T, Guid>       ? "guid"
      : std::same_as<T, bool>
          ? "bool"
          : (HasSign<T>() ? "i" : "u") + std::to_string(8 * sizeof(T));
  return ShapeName(std::move(type), Part<P>::kShape);
}

// The first byte of a salted key, from the bytes that follow it up to the end
// of the salted part.
char SaltOf(absl::string_view hashed, int salts);

}  // namespace internal
}  // namespace stoa::apps::data
