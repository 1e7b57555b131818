#include "db/engine/hfile/index_writer.h"

#include <utility>

#include "db/engine/hfile/block_frame.h"
#include "db/model/cell_order.h"

namespace stoa::hfile {
namespace {

// However long the keys, each level is this many times smaller than the last.
constexpr size_t kMinEntries = 4;
// An entry's offset and location. The block has a count and an end offset too.
constexpr size_t kEntryOverhead = 4 + BlockLocation::kEncodedBytes;
constexpr size_t kBlockOverhead = 8;

absl::string_view ShortestPrefixAfter(absl::string_view left,
                                      absl::string_view right) {
  return right.substr(0, CommonPrefixSize(left, right) + 1);
}

}  // namespace

std::string KeyBetween(CellKey left, CellKey right) {
  SearchKey search;
  CellKey key = right;
  if (left.row() != right.row()) {
    key = search.FirstOnRow(ShortestPrefixAfter(left.row(), right.row()));
  } else if (left.qualifier() != right.qualifier()) {
    key = search.FirstOnColumn(
        right.row(), right.family(),
        ShortestPrefixAfter(left.qualifier(), right.qualifier()));
  }
  return std::string(key.bytes());
}

IndexWriter::IndexWriter(BlockSink& sink, int block_bytes)
    : sink_(sink), room_(PayloadRoom(block_bytes)) {}

void IndexWriter::AddAt(size_t level, IndexEntry entry) {
  if (level == levels_.size()) levels_.emplace_back();
  const size_t bytes = kEntryOverhead + entry.key.size();
  if (levels_[level].entries.size() >= kMinEntries &&
      kBlockOverhead + levels_[level].bytes + bytes > room_) {
    WriteLevel(level);
  }
  levels_[level].entries.push_back(std::move(entry));
  levels_[level].bytes += bytes;
}

void IndexWriter::WriteLevel(size_t level) {
  std::vector<IndexEntry> entries = std::exchange(levels_[level], {}).entries;
  const std::string payload = EncodeIndexBlock(entries);
  const BlockLocation location = sink_.Write(
      level == 0 ? BlockType::kLeafIndex : BlockType::kIntermediateIndex,
      payload);
  written_bytes_ += payload.size();
  if (level == 0) leaves_.push_back({location, entries.size()});
  AddAt(level + 1, {location, std::move(entries.front().key)});
}

// HBase splits a region at the key of the middle data block.
void IndexWriter::AppendMiddleEntry(std::string& root) const {
  size_t total = 0;
  for (const Leaf& leaf : leaves_) total += leaf.entries;
  size_t middle = (total - 1) / 2;
  auto leaf = leaves_.begin();
  for (; middle >= leaf->entries; ++leaf) middle -= leaf->entries;
  leaf->location.AppendTo(root);
  AppendBigEndian<uint32_t>(middle, root);
}

void IndexWriter::Finish(Trailer& trailer) {
  for (size_t level = 0; level + 1 < levels_.size(); ++level) WriteLevel(level);
  std::string root;
  AppendRootEntries(levels_.back().entries, root);
  if (!leaves_.empty()) AppendMiddleEntry(root);
  trailer.root_index_offset = sink_.Write(BlockType::kRootIndex, root).offset;
  trailer.root_index_entries = levels_.back().entries.size();
  trailer.index_levels = levels_.size();
  trailer.uncompressed_index_bytes = written_bytes_ + root.size();
}

}  // namespace stoa::hfile
