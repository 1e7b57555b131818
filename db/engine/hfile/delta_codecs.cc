#include "db/engine/hfile/delta_codecs.h"

#include <algorithm>
#include <cstdint>

#include "db/engine/hfile/format.h"
#include "db/model/cell_codec.h"

namespace stoa::hfile {
namespace {

constexpr size_t kTimestampBytes = 8;
// The timestamp and the type, with which every key ends.
constexpr size_t kTailBytes = kTimestampBytes + 1;

// A cell in DIFF or FAST_DIFF starts with a byte of flags. The two have these
// in common, at different places.
struct SameFlags {
  uint8_t key_size;
  uint8_t value_size;
  uint8_t type;

  uint8_t Of(Cell cell, std::optional<Cell> previous) const {
    if (!previous) return 0;
    const bool same_key_size =
        cell.key().bytes().size() == previous->key().bytes().size();
    return (same_key_size ? key_size : 0) |
           (cell.value().size() == previous->value().size() ? value_size : 0) |
           (cell.type() == previous->type() ? type : 0);
  }
};

namespace diff {
constexpr SameFlags kSame = {.key_size = 1, .value_size = 2, .type = 4};
constexpr uint8_t kTimestampIsDifference = 8;
constexpr int kTimestampSizeShift = 4;  // Three bits: its bytes, less one.
constexpr uint8_t kTimestampIsNegated = 128;
}  // namespace diff

namespace fast_diff {
constexpr uint8_t kSharedTimestampBytes = 7;  // A mask, and the most there are.
constexpr SameFlags kSame = {.key_size = 8, .value_size = 16, .type = 32};
constexpr uint8_t kSameValue = 64;
}  // namespace fast_diff

absl::string_view Tail(CellKey key) {
  return {key.column_bytes().end(), kTailBytes};
}

size_t RowEnd(CellKey key) { return 2 + key.row().size(); }

absl::string_view SizedFamily(CellKey key) {
  return key.bytes().substr(RowEnd(key), 1 + key.family().size());
}

size_t SharedColumnBytes(Cell cell, std::optional<Cell> previous) {
  return previous ? CommonPrefixSize(cell.key().column_bytes(),
                                     previous->key().column_bytes())
                  : 0;
}

// What follows the flags.
struct Sizes {
  uint64_t key;
  uint64_t value;
  uint64_t shared;  // Leading bytes of the previous key.
};

void AppendHead(uint8_t flags, SameFlags same, Cell cell, size_t shared,
                std::string& out) {
  out += static_cast<char>(flags);
  if (!(flags & same.key_size)) AppendVarint(cell.key().bytes().size(), out);
  if (!(flags & same.value_size)) AppendVarint(cell.value().size(), out);
  AppendVarint(shared, out);
}

Sizes ReadSizes(uint8_t flags, SameFlags same, const DeltaState& state,
                ByteReader& in) {
  return {.key = flags & same.key_size ? state.key.size() : in.Varint(),
          .value = flags & same.value_size ? state.value.size() : in.Varint(),
          .shared = in.Varint()};
}

// The row and qualifier, from byte `shared` of the key on.
void AppendColumn(CellKey key, size_t shared, std::string& out) {
  if (shared < RowEnd(key)) {
    Append(key.bytes().substr(shared, RowEnd(key) - shared), out);
    Append(key.qualifier(), out);
  } else {
    Append(key.column_bytes().substr(shared), out);
  }
}

// Leaves state.key without its tail. A size that wraps below zero fails `in`.
void ReadColumn(const Sizes& sizes, DeltaState& state, ByteReader& in) {
  std::string& key = state.key;
  if (sizes.shared > key.size()) return in.Fail();
  key.resize(sizes.shared);
  if (key.size() < 2) Append(in.Bytes(2 - key.size()), key);
  if (!in.ok()) return;
  if (const size_t row_end = RowEnd(CellKey(key)); sizes.shared < row_end) {
    Append(in.Bytes(row_end - key.size()), key);
    Append(state.family, key);
  }
  Append(in.Bytes(sizes.key - kTailBytes - key.size()), key);
}

// The end of the previous key; zeros if there is none.
struct PreviousTail {
  explicit PreviousTail(absl::string_view key) {
    if (key.size() < kTailBytes) return;
    timestamp = CellKey(key).timestamp();
    type = key.back();
  }

  uint64_t timestamp = 0;
  char type = 0;
};

void ReadType(bool same, PreviousTail previous, DeltaState& state,
              ByteReader& in) {
  state.key += same ? previous.type : in.BigEndian<char>();
}

// A number as DIFF stores it. Arithmetic wraps, as Java's does.
struct SignAndMagnitude {
  explicit SignAndMagnitude(uint64_t value)
      : negative(static_cast<int64_t>(value) < 0),
        magnitude(negative ? -value : value),
        size(std::max<size_t>(1, SignificantBytes(magnitude))) {}

  bool negative;
  uint64_t magnitude;
  size_t size;
};

}  // namespace

void PrefixCodec::Encode(Cell cell, std::optional<Cell> previous,
                         std::string& out) {
  const CellKey key = cell.key();
  size_t shared = SharedColumnBytes(cell, previous);
  // HBase's seeker expects a prefix to run past a column only if it is equal.
  if (previous && key.column_bytes() == previous->key().column_bytes()) {
    shared += CommonPrefixSize(Tail(key), Tail(previous->key()));
  }
  AppendVarint(key.bytes().size() - shared, out);
  AppendVarint(cell.value().size(), out);
  AppendVarint(shared, out);
  Append(key.bytes().substr(shared), out);
  Append(cell.value(), out);
}

void PrefixCodec::Decode(ByteReader& in, DeltaState& state) {
  const uint64_t rest_size = in.Varint();
  const uint64_t value_size = in.Varint();
  const uint64_t shared = in.Varint();
  if (shared > state.key.size()) return in.Fail();
  state.key.resize(shared);
  Append(in.Bytes(rest_size), state.key);
  state.value = in.Bytes(value_size);
}

void DiffCodec::Encode(Cell cell, std::optional<Cell> previous,
                       std::string& out) {
  uint8_t flags = diff::kSame.Of(cell, previous);
  SignAndMagnitude stamp(cell.timestamp());
  if (previous) {
    const SignAndMagnitude difference(
        static_cast<uint64_t>(previous->timestamp()) - cell.timestamp());
    if (difference.size < stamp.size) {
      stamp = difference;
      flags |= diff::kTimestampIsDifference;
    }
  } else {
    Append(SizedFamily(cell.key()), out);
  }
  flags |= (stamp.size - 1) << diff::kTimestampSizeShift;
  if (stamp.negative) flags |= diff::kTimestampIsNegated;

  const size_t shared = SharedColumnBytes(cell, previous);
  AppendHead(flags, diff::kSame, cell, shared, out);
  AppendColumn(cell.key(), shared, out);
  for (size_t i = 0; i < stamp.size; ++i) {
    out += static_cast<char>(stamp.magnitude >> (8 * i));
  }
  if (!(flags & diff::kSame.type)) out += static_cast<char>(cell.type());
  Append(cell.value(), out);
}

void DiffCodec::Decode(ByteReader& in, DeltaState& state) {
  if (state.key.empty()) {
    state.family = in.Bytes(1 + static_cast<uint8_t>(in.rest().front()));
  }
  const PreviousTail previous(state.key);
  const auto flags = in.BigEndian<uint8_t>();
  const Sizes sizes = ReadSizes(flags, diff::kSame, state, in);
  ReadColumn(sizes, state, in);

  uint64_t stamp = 0;
  for (int i = 0; i <= (flags >> diff::kTimestampSizeShift & 7); ++i) {
    stamp |= uint64_t{in.BigEndian<uint8_t>()} << (8 * i);
  }
  if (flags & diff::kTimestampIsNegated) stamp = -stamp;
  if (flags & diff::kTimestampIsDifference) stamp = previous.timestamp - stamp;
  AppendBigEndian<uint64_t>(stamp, state.key);
  ReadType(flags & diff::kSame.type, previous, state, in);
  state.value = in.Bytes(sizes.value);
}

void FastDiffCodec::Encode(Cell cell, std::optional<Cell> previous,
                           std::string& out) {
  const CellKey key = cell.key();
  if (!previous) {
    AppendHead(0, fast_diff::kSame, cell, 0, out);
    Append(key.bytes(), out);
    Append(cell.value(), out);
    return;
  }
  const size_t shared_stamp =
      CommonPrefixSize(Tail(key).substr(0, fast_diff::kSharedTimestampBytes),
                       Tail(previous->key()));
  uint8_t flags = fast_diff::kSame.Of(cell, previous) | shared_stamp;
  if (cell.value() == previous->value()) flags |= fast_diff::kSameValue;

  const size_t shared = SharedColumnBytes(cell, previous);
  AppendHead(flags, fast_diff::kSame, cell, shared, out);
  AppendColumn(key, shared, out);
  Append(Tail(key).substr(shared_stamp, kTimestampBytes - shared_stamp), out);
  if (!(flags & fast_diff::kSame.type)) out += static_cast<char>(cell.type());
  if (!(flags & fast_diff::kSameValue)) Append(cell.value(), out);
}

void FastDiffCodec::Decode(ByteReader& in, DeltaState& state) {
  const auto flags = in.BigEndian<uint8_t>();
  const Sizes sizes = ReadSizes(flags, fast_diff::kSame, state, in);
  if (state.key.empty()) {
    const CellKey key(in.Bytes(sizes.key));
    if (!IsWellFormed(key)) return in.Fail();
    state = {std::string(key.bytes()), in.Bytes(sizes.value), SizedFamily(key)};
    return;
  }
  const PreviousTail previous(state.key);
  ReadColumn(sizes, state, in);

  const size_t fresh =
      kTimestampBytes - (flags & fast_diff::kSharedTimestampBytes);
  AppendBigEndian<uint64_t>(previous.timestamp, state.key);
  std::ranges::copy(in.Bytes(fresh), &state.key[state.key.size() - fresh]);
  ReadType(flags & fast_diff::kSame.type, previous, state, in);
  if (!(flags & fast_diff::kSameValue)) state.value = in.Bytes(sizes.value);
}

}  // namespace stoa::hfile
