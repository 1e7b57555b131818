#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"

namespace stoa {

// Converts between this machine's byte order and big-endian, either way.
template <std::integral T>
T SwapBigEndian(T value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(value));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(value));
  } else {
    return static_cast<T>(__builtin_bswap64(value));
  }
}

template <std::integral T>
T LoadBigEndian(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof(value));
  return SwapBigEndian(value);
}

// Returns the position after the stored bytes.
template <std::integral T>
char* StoreBigEndian(std::type_identity_t<T> value, char* to) {
  value = SwapBigEndian(value);
  std::memcpy(to, &value, sizeof(value));
  return to + sizeof(value);
}

template <std::integral T>
void AppendBigEndian(std::type_identity_t<T> value, std::string& to) {
  char bytes[sizeof(T)];
  StoreBigEndian<T>(value, bytes);
  to.append(bytes, sizeof(T));
}

// The form of a counter: eight bytes, big-endian, two's complement.
inline std::string EncodeInt64(int64_t value) {
  std::string bytes;
  AppendBigEndian<int64_t>(value, bytes);
  return bytes;
}

// Returns nullopt unless there are exactly eight bytes.
inline std::optional<int64_t> DecodeInt64(absl::string_view bytes) {
  if (bytes.size() != sizeof(int64_t)) return std::nullopt;
  return LoadBigEndian<int64_t>(bytes.data());
}

// The first key after `key`.
std::string KeyAfter(absl::string_view key);

// The first key after all that start with `prefix`; empty if there is none.
std::string PrefixEnd(absl::string_view prefix);

// Bytes for people to read: printable ASCII stays, the rest becomes \xNN.
std::string Printable(absl::string_view bytes);

}  // namespace stoa
