#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/engine/hfile/buffer.h"
#include "db/engine/hfile/format.h"
#include "db/engine/hfile/row_heads.h"
#include "db/engine/hfile/row_table.h"
#include "stoa/cell.h"

namespace stoa::hfile {

// A block in memory: decompressed, decoded and checked, so that reading it
// needs no more checks. A data block's entries are cells in their CellFormat;
// an index block's are a BlockLocation and a key. Other blocks have only bytes.
struct Block {
  BlockType type = BlockType::kData;
  uint64_t file_offset = 0;
  absl::string_view bytes;
  // Into `bytes`: the start of each entry, and the end of the last.
  std::vector<uint32_t> offsets;
  // Built only for a block that is likely to be searched many times. `rows`
  // finds the rows that a data block has, and `heads` the place of any key.
  RowTable rows;
  RowHeads heads;
  // Holds `bytes`, unless the block is one cursor's own.
  Buffer storage;

  size_t size() const { return offsets.size() - 1; }
  absl::string_view Entry(size_t i) const {
    return {bytes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  size_t AllocatedBytes() const;

  bool IsData() const {
    return type == BlockType::kData || type == BlockType::kEncodedData;
  }

  // For data blocks.
  CellKey CellKeyAt(size_t i) const { return Cell(Entry(i)).key(); }
  void IndexCells();
  size_t CountCellsBefore(CellKey key) const;

  // For index blocks.
  BlockLocation ChildAt(size_t i) const {
    ByteReader in(Entry(i));
    return BlockLocation::Read(in);
  }
  CellKey ChildKeyAt(size_t i) const {
    return CellKey(Entry(i).substr(BlockLocation::kEncodedBytes));
  }
  void BuildChildHeads();
  // Every cell below an earlier child is before `key`, and no cell below a
  // later one is.
  size_t FindChild(CellKey key) const;
};

}  // namespace stoa::hfile
