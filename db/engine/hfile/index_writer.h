#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "db/engine/hfile/block_sink.h"
#include "db/engine/hfile/index_format.h"
#include "db/engine/hfile/trailer.h"
#include "stoa/cell.h"

namespace stoa::hfile {

// A short key that is after `left` and not after `right`, or `right` if the two
// are equal. They are of one family.
std::string KeyBetween(CellKey left, CellKey right);

// Builds the index of a file's data blocks from the bottom up. A full index
// block is written at once, so it holds one block for each level.
class IndexWriter {
 public:
  IndexWriter(BlockSink& sink, int block_bytes);

  // The key must be between the cells of this data block and the one before.
  void Add(IndexEntry data_block) { AddAt(0, std::move(data_block)); }

  // Writes what is left, the root last, and describes it all in `trailer`.
  void Finish(Trailer& trailer);

 private:
  struct Level {
    std::vector<IndexEntry> entries;
    size_t bytes = 0;
  };
  struct Leaf {
    BlockLocation location;
    size_t entries;
  };

  void AddAt(size_t level, IndexEntry entry);
  void WriteLevel(size_t level);
  void AppendMiddleEntry(std::string& root) const;

  BlockSink& sink_;
  const size_t room_;
  std::vector<Level> levels_{1};  // Leaves first.
  std::vector<Leaf> leaves_;
  uint64_t written_bytes_ = 0;
};

}  // namespace stoa::hfile
