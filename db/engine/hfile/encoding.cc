#include "db/engine/hfile/encoding.h"

#include <array>

#include "absl/algorithm/container.h"
#include "db/base/coding.h"
#include "db/engine/hfile/delta_codecs.h"
#include "db/engine/hfile/format.h"

namespace stoa::hfile {
namespace {

// By Encoding. An encoded payload starts with the id.
constexpr std::array<absl::string_view, 5> kNames = {
    "NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"};
constexpr std::array<uint16_t, 5> kIds = {0, 2, 3, 4, 7};

struct Cells {
  CellFormat format;
  absl::string_view bytes;
  absl::Span<const uint32_t> offsets;

  size_t size() const { return offsets.size() - 1; }
  StoredCell operator[](size_t i) const {
    return format.View(bytes.substr(offsets[i], offsets[i + 1] - offsets[i]));
  }
};

// The decoded size (4), then for each cell what the codec makes of its key and
// value, [tags length (varint), tags] and [sequence number (VLong)].
template <typename Codec>
void EncodeDeltas(const Cells& cells, std::string& out) {
  AppendBigEndian<uint32_t>(cells.bytes.size(), out);
  std::optional<Cell> previous;
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto [cell, sequence] = cells[i];
    Codec::Encode(cell, previous, out);
    if (cells.format.with_tags) AppendSized(cell.tags(), out);
    if (cells.format.with_sequences) AppendVLong(sequence, out);
    previous = cell;
  }
}

template <typename Codec>
std::optional<absl::string_view> DecodeDeltas(CellFormat format, ByteReader in,
                                              Buffer& buffer) {
  const size_t size = in.BigEndian<uint32_t>();
  // At most, every few bytes repeat a cell that takes up most of the others.
  const size_t stored = in.rest().size();
  if (size > kMaxBlockBytes || size > stored * (stored + 32)) {
    return std::nullopt;
  }
  const absl::Span<char> out = buffer.Reset(size);
  char* to = out.data();
  DeltaState state;
  while (!in.rest().empty()) {
    Codec::Decode(in, state);
    const CellKey key(state.key);
    const absl::string_view tags = format.with_tags ? in.Sized() : "";
    const Sequence sequence = format.with_sequences ? ReadVLong(in) : 0;
    if (!in.ok() || tags.size() > UINT16_MAX ||
        format.Size(key, state.value, tags, sequence) >
            static_cast<size_t>(out.end() - to)) {
      return std::nullopt;
    }
    to = format.Store(key, state.value, tags, sequence, to);
  }
  return absl::string_view(out.data(), to - out.data());
}

// The cells as they are, the count of rows (4), the offset of each (4), and the
// size of the cells (4).
void EncodeRowIndex(const Cells& cells, std::string& out) {
  Append(cells.bytes, out);
  const size_t count_at = out.size();
  out.resize(count_at + 4);
  uint32_t rows = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i > 0 && cells[i].cell.row() == cells[i - 1].cell.row()) continue;
    AppendBigEndian<uint32_t>(cells.offsets[i], out);
    ++rows;
  }
  StoreBigEndian<uint32_t>(rows, out.data() + count_at);
  AppendBigEndian<uint32_t>(cells.bytes.size(), out);
}

// Every decoded block gets an index of its cells, so that of rows goes unused.
std::optional<absl::string_view> DecodeRowIndex(absl::string_view bytes) {
  if (bytes.size() < 8) return std::nullopt;
  const auto size = LoadBigEndian<uint32_t>(bytes.end() - 4);
  ByteReader in(bytes);
  const absl::string_view cells = in.Bytes(size);
  in.Bytes(uint64_t{4} * in.BigEndian<uint32_t>());
  if (in.rest().size() != 4) return std::nullopt;
  return cells;
}

}  // namespace

absl::string_view EncodingName(Encoding encoding) {
  return kNames[static_cast<size_t>(encoding)];
}

std::optional<Encoding> EncodingNamed(absl::string_view name) {
  const auto* const found = absl::c_find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Encoding>(found - kNames.begin());
}

absl::string_view EncodeCells(Encoding encoding, CellFormat format,
                              absl::string_view cells,
                              absl::Span<const uint32_t> offsets,
                              std::string& buffer) {
  const Cells source{format, cells, offsets};
  buffer.clear();
  AppendBigEndian<uint16_t>(kIds[static_cast<size_t>(encoding)], buffer);
  switch (encoding) {
    case Encoding::kNone:
      return cells;
    case Encoding::kPrefix:
      EncodeDeltas<PrefixCodec>(source, buffer);
      break;
    case Encoding::kDiff:
      EncodeDeltas<DiffCodec>(source, buffer);
      break;
    case Encoding::kFastDiff:
      EncodeDeltas<FastDiffCodec>(source, buffer);
      break;
    case Encoding::kRowIndexV1:
      EncodeRowIndex(source, buffer);
      break;
  }
  return buffer;
}

std::optional<absl::string_view> DecodeCells(Encoding encoding,
                                             CellFormat format,
                                             absl::string_view payload,
                                             Buffer& buffer) {
  if (encoding == Encoding::kNone) return payload;
  ByteReader in(payload);
  if (in.BigEndian<uint16_t>() != kIds[static_cast<size_t>(encoding)]) {
    return std::nullopt;
  }
  switch (encoding) {
    case Encoding::kPrefix:
      return DecodeDeltas<PrefixCodec>(format, in, buffer);
    case Encoding::kDiff:
      return DecodeDeltas<DiffCodec>(format, in, buffer);
    case Encoding::kFastDiff:
      return DecodeDeltas<FastDiffCodec>(format, in, buffer);
    default:
      return DecodeRowIndex(in.rest());
  }
}

}  // namespace stoa::hfile
