#include "db/engine/hfile/index_format.h"

#include "db/model/cell_codec.h"

namespace stoa::hfile {

void AppendRootEntries(absl::Span<const IndexEntry> entries, std::string& out) {
  for (const IndexEntry& entry : entries) {
    entry.location.AppendTo(out);
    AppendVLong(entry.key.size(), out);
    out += entry.key;
  }
}

std::vector<IndexEntry> ReadRootEntries(uint64_t count, ByteReader& in) {
  std::vector<IndexEntry> entries;
  while (entries.size() < count && in.ok()) {
    entries.push_back(
        {BlockLocation::Read(in), std::string(in.Bytes(ReadVLong(in)))});
  }
  return entries;
}

std::string EncodeIndexBlock(absl::Span<const IndexEntry> entries) {
  std::string out;
  AppendBigEndian<uint32_t>(entries.size(), out);
  size_t offset = 0;
  for (const IndexEntry& entry : entries) {
    AppendBigEndian<uint32_t>(offset, out);
    offset += BlockLocation::kEncodedBytes + entry.key.size();
  }
  AppendBigEndian<uint32_t>(offset, out);
  for (const IndexEntry& entry : entries) {
    entry.location.AppendTo(out);
    out += entry.key;
  }
  return out;
}

bool DecodeIndexBlock(absl::string_view payload, Block& block) {
  ByteReader in(payload);
  const size_t count = in.BigEndian<uint32_t>();
  ByteReader offsets(in.Bytes(4 * (count + 1)));
  if (!in.ok() || count == 0) return false;
  block.bytes = in.rest();
  block.offsets.resize(count + 1);
  for (uint32_t& offset : block.offsets) offset = offsets.BigEndian<uint32_t>();
  for (size_t i = 0; i < count; ++i) {
    if (block.offsets[i] + BlockLocation::kEncodedBytes >
            block.offsets[i + 1] ||
        block.offsets[i + 1] > block.bytes.size() ||
        !IsWellFormed(block.ChildKeyAt(i))) {
      return false;
    }
  }
  block.BuildChildHeads();
  return true;
}

}  // namespace stoa::hfile
