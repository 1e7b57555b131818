#include "db/engine/hfile/bloom_writer.h"

#include <algorithm>

#include "db/engine/hfile/block_frame.h"

namespace stoa::hfile {
namespace {

// About 0.65% false positives. Each probe is a cache miss, so this spends more
// bits and fewer probes than the smallest such filter would.
constexpr size_t kBitsPerKey = 12;
constexpr uint32_t kProbes = 4;

constexpr absl::string_view kColumnComparator =
    "org.apache.hadoop.hbase.CellComparatorImpl";

}  // namespace

BloomWriter::BloomWriter(BlockSink& sink, const FamilySchema& family,
                         int chunk_bytes)
    : sink_(sink),
      type_(family.bloom),
      prefix_bytes_(type_ == BloomType::kRowPrefix ? family.bloom_prefix_bytes
                                                   : std::string::npos),
      keys_per_chunk_(
          std::max<size_t>(1, PayloadRoom(chunk_bytes) * 8 / kBitsPerKey)) {}

void BloomWriter::Add(CellKey key) {
  if (type_ == BloomType::kNone) return;
  const absl::string_view bloom_key =
      type_ == BloomType::kRowColumn
          ? column_key_.FirstOnColumn(key.row(), {}, key.qualifier()).bytes()
          : key.row().substr(0, prefix_bytes_);
  if (keys_ > 0 && bloom_key == last_key_) return;
  last_key_.assign(bloom_key.data(), bloom_key.size());
  ++keys_;
  if (pending_.empty()) chunks_.push_back({.key = last_key_});
  pending_.emplace_back(bloom_key);
  if (pending_.size() == keys_per_chunk_) WriteChunk();
}

void BloomWriter::WriteChunk() {
  std::string chunk((pending_.size() * kBitsPerKey + 7) / 8, '\0');
  for (const BloomBits& bits : pending_) bits.SetIn(chunk, kProbes);
  pending_.clear();
  chunks_.back().location = sink_.Write(BlockType::kBloomChunk, chunk);
  bytes_ += chunk.size();
}

void BloomWriter::WriteLastChunk() {
  if (!pending_.empty()) WriteChunk();
}

void BloomWriter::Describe(FileInfo& file_info) const {
  if (keys_ == 0) return;
  file_info.Set(info::kBloomType, kBloomTypeNames[static_cast<size_t>(type_)]);
  file_info.Set(info::kLastBloomKey, last_key_);
  if (type_ == BloomType::kRowPrefix) {
    file_info.SetNumber<uint32_t>(info::kBloomPrefixBytes, prefix_bytes_);
  }
}

void BloomWriter::WriteMeta() {
  if (keys_ == 0) return;
  std::string meta;
  AppendBigEndian<uint32_t>(kBloomVersion, meta);
  AppendBigEndian<uint64_t>(bytes_, meta);
  AppendBigEndian<uint32_t>(kProbes, meta);
  AppendBigEndian<uint32_t>(kMurmurHashId, meta);
  AppendBigEndian<uint64_t>(keys_, meta);
  AppendBigEndian<uint64_t>(keys_, meta);  // As many as there is room for.
  AppendBigEndian<uint32_t>(chunks_.size(), meta);
  const absl::string_view comparator =
      type_ == BloomType::kRowColumn ? kColumnComparator : "";
  AppendVLong(comparator.size(), meta);
  Append(comparator, meta);
  AppendRootEntries(chunks_, meta);
  sink_.Write(BlockType::kBloomMeta, meta);
}

}  // namespace stoa::hfile
