#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/strings/string_view.h"
#include "stoa/bytes.h"

namespace stoa {

// Seven bits a byte, lowest first; the top bit says that more follow.
inline void AppendVarint(uint64_t value, std::string& to) {
  for (; value >= 0x80; value >>= 7) to += static_cast<char>(value | 0x80);
  to += static_cast<char>(value);
}

inline void AppendVarints(std::initializer_list<uint64_t> values,
                          std::string& to) {
  for (const uint64_t value : values) AppendVarint(value, to);
}

// The bytes, after their length as a varint.
inline void AppendSized(absl::string_view bytes, std::string& to) {
  AppendVarint(bytes.size(), to);
  to.append(bytes.data(), bytes.size());
}

// Reads untrusted bytes from the front. After running past the end it returns
// zeros and empty strings, so that a caller checks ok() once, at the end.
class ByteReader {
 public:
  explicit ByteReader(absl::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  absl::string_view rest() const { return rest_; }
  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  absl::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) [[unlikely]] {
      Fail();
      return {};
    }
    const absl::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <std::integral T>
  T BigEndian() {
    const absl::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? 0 : LoadBigEndian<T>(bytes.data());
  }

  template <std::integral T = uint64_t>
  T Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = BigEndian<uint8_t>();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return static_cast<T>(value);
    }
    Fail();
    return 0;
  }

  // A varint that says how many items follow, each of at least one byte.
  size_t Count() {
    const uint64_t count = Varint();
    if (count > rest_.size()) Fail();
    return ok_ ? count : 0;
  }

  absl::string_view Sized() { return Bytes(Varint()); }

 private:
  absl::string_view rest_;
  bool ok_ = true;
};

}  // namespace stoa
