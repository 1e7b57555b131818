#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "db/base/coding.h"

// As much of the Protocol Buffers wire format as an HFile's few messages need.
namespace stoa::hfile {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

inline void AppendField(uint64_t number, uint64_t value, std::string& out) {
  AppendVarint(number << 3 | kVarint, out);
  AppendVarint(value, out);
}

inline void AppendField(uint64_t number, absl::string_view bytes,
                        std::string& out) {
  AppendVarint(number << 3 | kSized, out);
  AppendSized(bytes, out);
}

struct ProtoField {
  uint64_t number = 0;
  uint64_t value = 0;       // Of a varint.
  absl::string_view bytes;  // Of any other type.

  static ProtoField Read(ByteReader& in) {
    const uint64_t tag = in.Varint();
    ProtoField field{.number = tag >> 3};
    switch (tag & 7) {
      case kVarint:
        field.value = in.Varint();
        break;
      case kSized:
        field.bytes = in.Sized();
        break;
      case kFixed64:
        field.bytes = in.Bytes(8);
        break;
      case kFixed32:
        field.bytes = in.Bytes(4);
        break;
      default:
        in.Fail();
    }
    return field;
  }
};

}  // namespace stoa::hfile
