#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "db/engine/hfile/block_sink.h"
#include "db/engine/hfile/bloom_bits.h"
#include "db/engine/hfile/file_info.h"
#include "db/engine/hfile/index_format.h"
#include "db/model/cell_order.h"
#include "stoa/schema.h"

namespace stoa::hfile {

// Builds a file's Bloom filter as chunks, each for a range of keys, which go
// between the data blocks as they fill.
class BloomWriter {
 public:
  BloomWriter(BlockSink& sink, const FamilySchema& family, int chunk_bytes);

  // Keys must come in order.
  void Add(CellKey key);

  // These end the filter, each at its own place in the file.
  void WriteLastChunk();
  void Describe(FileInfo& file_info) const;
  void WriteMeta();

 private:
  void WriteChunk();

  BlockSink& sink_;
  const BloomType type_;
  const size_t prefix_bytes_;
  const size_t keys_per_chunk_;
  SearchKey column_key_;
  std::string last_key_;
  // Of the open chunk, whose size waits until their count is known.
  std::vector<BloomBits> pending_;
  std::vector<IndexEntry> chunks_;
  uint64_t keys_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace stoa::hfile
