#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "apps/data/guid.h"
#include "stoa/bytes.h"

// The bytes that stand for a value in a cell. They are a stored format, which
// docs/modelling.md describes.
namespace stoa::apps::data {

// Specialize this for a type of your own, with:
//   static std::string Encode(const T& value);
//   static absl::Status Decode(absl::string_view bytes, T& value);
// An error says what is wrong with the bytes; the caller says where they are.
template <typename T>
struct Codec;

namespace internal {

absl::Status WrongWidth(size_t found, size_t expected);
absl::Status NoSuchValue(absl::string_view bytes);
absl::Status NotAMessage(absl::string_view type);

// The types whose values all take kBytes. Load returns false if the bytes stand
// for no value.
template <typename T>
struct Fixed {};

template <std::integral T>
struct Fixed<T> {
  static constexpr size_t kBytes = sizeof(T);
  static void Store(T value, char* to) { StoreBigEndian<T>(value, to); }
  static bool Load(const char* from, T& value) {
    value = LoadBigEndian<T>(from);
    return true;
  }
};

template <>
struct Fixed<bool> {
  static constexpr size_t kBytes = 1;
  static void Store(bool value, char* to) { *to = value ? '\xFF' : '\0'; }
  static bool Load(const char* from, bool& value) {
    value = *from != '\0';
    return *from == '\0' || *from == '\xFF';
  }
};

template <std::floating_point T>
struct Fixed<T> {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr size_t kBytes = sizeof(T);
  static void Store(T value, char* to) {
    StoreBigEndian<Bits>(std::bit_cast<Bits>(value), to);
  }
  static bool Load(const char* from, T& value) {
    value = std::bit_cast<T>(LoadBigEndian<Bits>(from));
    return true;
  }
};

template <typename T>
concept Enum = std::is_enum_v<T>;

// An enum that names its highest value kLast has only those from 0 to that.
template <Enum T>
struct Fixed<T> {
  using Number = std::underlying_type_t<T>;
  static constexpr size_t kBytes = sizeof(T);
  static void Store(T value, char* to) {
    StoreBigEndian<Number>(static_cast<Number>(value), to);
  }
  static bool Load(const char* from, T& value) {
    value = static_cast<T>(LoadBigEndian<Number>(from));
    if constexpr (requires { T::kLast; }) {
      return static_cast<uint64_t>(value) <= static_cast<uint64_t>(T::kLast);
    }
    return true;
  }
};

template <>
struct Fixed<absl::Time> {
  static constexpr size_t kBytes = 12;
  static void Store(absl::Time value, char* to);
  static bool Load(const char* from, absl::Time& value);
};

template <>
struct Fixed<Guid> {
  static constexpr size_t kBytes = Guid::kBytes;
  static void Store(const Guid& value, char* to) {
    value.bytes().copy(to, kBytes);
  }
  static bool Load(const char* from, Guid& value) {
    value = *Guid::FromBytes({from, kBytes});
    return true;
  }
};

template <typename T>
concept FixedWidth = requires { Fixed<T>::kBytes; };

template <typename T>
concept ProtobufMessage = requires(T message) {
  message.SerializeAsString();
  message.ParseFromArray(nullptr, 0);
  message.GetTypeName();
};

}  // namespace internal

template <internal::FixedWidth T>
struct Codec<T> {
  using Form = internal::Fixed<T>;

  static std::string Encode(const T& value) {
    char bytes[Form::kBytes];
    Form::Store(value, bytes);
    return {bytes, Form::kBytes};
  }
  static absl::Status Decode(absl::string_view bytes, T& value) {
    if (bytes.size() != Form::kBytes) [[unlikely]] {
      return internal::WrongWidth(bytes.size(), Form::kBytes);
    }
    return Form::Load(bytes.data(), value) ? absl::OkStatus()
                                           : internal::NoSuchValue(bytes);
  }
};

template <>
struct Codec<std::string> {
  static std::string Encode(std::string value) { return value; }
  static absl::Status Decode(absl::string_view bytes, std::string& value) {
    value.assign(bytes.data(), bytes.size());
    return absl::OkStatus();
  }
};

// Reads without a copy: the view lasts as long as the row.
template <>
struct Codec<absl::string_view> {
  static std::string Encode(absl::string_view value) {
    return std::string(value);
  }
  static absl::Status Decode(absl::string_view bytes,
                             absl::string_view& value) {
    value = bytes;
    return absl::OkStatus();
  }
};

template <internal::ProtobufMessage T>
struct Codec<T> {
  static std::string Encode(const T& value) {
    return value.SerializeAsString();
  }
  static absl::Status Decode(absl::string_view bytes, T& value) {
    return value.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))
               ? absl::OkStatus()
               : internal::NotAMessage(value.GetTypeName());
  }
};

}  // namespace stoa::apps::data
