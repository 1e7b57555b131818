#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "db/base/coding.h"
#include "stoa/cell.h"

// The encodings that store a key and value as their difference from the ones
// before. Encode takes no `previous` for the first cell of a block. Decode
// turns `state` into the next cell, or fails `in`.
namespace stoa::hfile {

struct DeltaState {
  std::string key;  // Empty before the first cell, and not known to be sound.
  absl::string_view value;
  // With its length byte. DIFF and FAST_DIFF store it once a block.
  absl::string_view family;
};

// Leaves out the bytes with which the previous key starts too.
struct PrefixCodec {
  static void Encode(Cell cell, std::optional<Cell> previous, std::string& out);
  static void Decode(ByteReader& in, DeltaState& state);
};

// Also leaves out the family and repeated lengths and types, and stores the
// difference between timestamps.
struct DiffCodec {
  static void Encode(Cell cell, std::optional<Cell> previous, std::string& out);
  static void Decode(ByteReader& in, DeltaState& state);
};

// Like DIFF, but leaves out the leading bytes that timestamps share, and a
// repeated value.
struct FastDiffCodec {
  static void Encode(Cell cell, std::optional<Cell> previous, std::string& out);
  static void Decode(ByteReader& in, DeltaState& state);
};

}  // namespace stoa::hfile
