#pragma once

#include <string>

#include "absl/status/status.h"
#include "db/base/coding.h"

namespace stoa {

// What a region says to a write, and again to each retry of it.
struct WriteAnswer {
  absl::Status status;
  bool applied = true;
  std::string values;  // A CellBlock: see WriteResult.

  void AppendTo(std::string& to) const {
    AppendVarint(applied ? 1 : 0, to);
    AppendVarint(status.raw_code(), to);
    AppendSized(status.message(), to);
    AppendSized(values, to);
  }

  static WriteAnswer Read(ByteReader& reader) {
    const bool applied = reader.Varint<bool>();
    const auto code = static_cast<absl::StatusCode>(reader.Varint<int>());
    return {absl::Status(code, reader.Sized()), applied,
            std::string(reader.Sized())};
  }
};

}  // namespace stoa
