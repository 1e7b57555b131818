#include "db/engine/hfile/bloom_reader.h"

#include "absl/algorithm/container.h"
#include "db/engine/hfile/bloom_bits.h"
#include "db/model/cell_codec.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa::hfile {
namespace {

constexpr uint32_t kMaxProbes = 256;

}  // namespace

std::optional<BloomReader> BloomReader::Decode(absl::string_view meta,
                                               const FileInfo& file_info) {
  const auto* const name = absl::c_find(
      kBloomTypeNames, file_info.Get(info::kBloomType).value_or(""));
  ByteReader in(meta);
  if (in.BigEndian<uint32_t>() != kBloomVersion) return BloomReader();
  BloomReader bloom;
  in.BigEndian<uint64_t>();  // The size of all chunks.
  bloom.probes_ = in.BigEndian<uint32_t>();
  const auto hash_id = in.BigEndian<uint32_t>();
  in.Bytes(16);  // The count of keys, and the room for them.
  const auto chunks = in.BigEndian<uint32_t>();
  in.Bytes(ReadVLong(in));  // The comparator, which follows from the type.
  bloom.chunks_ = ReadRootEntries(chunks, in);
  if (!in.ok() || bloom.probes_ > kMaxProbes) return std::nullopt;
  if (name == kBloomTypeNames.end() || hash_id != kMurmurHashId) {
    return BloomReader();
  }

  bloom.type_ = static_cast<BloomType>(name - kBloomTypeNames.begin());
  if (bloom.type_ == BloomType::kRowPrefix) {
    const auto bytes = file_info.GetNumber<uint32_t>(info::kBloomPrefixBytes);
    if (!bytes) return std::nullopt;
    bloom.prefix_bytes_ = *bytes;
  } else if (bloom.type_ == BloomType::kRowColumn) {
    for (const IndexEntry& chunk : bloom.chunks_) {
      if (!IsWellFormed(CellKey(chunk.key))) return std::nullopt;
    }
  }
  return bloom;
}

absl::StatusOr<bool> BloomReader::MayHave(absl::string_view key,
                                          const BlockSource& source,
                                          const ReadContext& context) const {
  const auto after = absl::c_partition_point(chunks_, [&](const auto& chunk) {
    return (type_ == BloomType::kRowColumn
                ? CompareKeys(CellKey(chunk.key), CellKey(key))
                : CompareBytes(chunk.key, key)) <= 0;
  });
  if (after == chunks_.begin()) return false;
  const BloomBits bits(key);
  STOA_ASSIGN_OR_RETURN(
      const SharedBlock chunk,
      source.Get(BlockType::kBloomChunk, after[-1].location, context));
  return bits.AreSetIn(chunk->bytes, probes_);
}

}  // namespace stoa::hfile
