#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/hfile/block.h"
#include "db/engine/hfile/block_cache.h"
#include "db/engine/hfile/buffer.h"
#include "db/engine/hfile/cell_format.h"
#include "db/fs/file_system.h"
#include "stoa/schema.h"

namespace stoa::hfile {

// How one file stores its blocks.
struct BlockFormat {
  Compression compression = Compression::kNone;
  Encoding encoding = Encoding::kNone;
  CellFormat cells;
};

// Where a block is after each step from the file to its cells. A step that has
// nothing to do leaves it where it was.
struct DecodeBuffers {
  Buffer stored;
  Buffer decompressed;
  Buffer decoded;
};

// The blocks of one file, from the cache or from disk. They leave the cache
// with it. The const methods are thread-safe.
class BlockSource {
 public:
  BlockSource(std::unique_ptr<ReadableFile> file, BlockCache& cache);
  ~BlockSource();
  BlockSource(const BlockSource&) = delete;
  BlockSource& operator=(const BlockSource&) = delete;

  uint64_t file_size() const { return file_size_; }
  int64_t local_bytes() const { return file_->local_bytes(); }
  // Filled in while the file is being opened.
  BlockFormat& format() { return format_; }
  const BlockFormat& format() const { return format_; }

  // From the cache, or else Load.
  absl::StatusOr<SharedBlock> Get(BlockType type, BlockLocation location,
                                  const ReadContext& context) const;
  // Null if the block is not in the cache.
  SharedBlock Find(BlockType type, BlockLocation location) const;
  // From disk, into the cache.
  absl::StatusOr<SharedBlock> Load(BlockType type, BlockLocation location,
                                   const ReadContext& context) const;

  // The two steps of Load, for a caller that bypasses the cache. The range may
  // cover several blocks. `block` then points into `stored` or `buffers`.
  absl::StatusOr<absl::string_view> Read(BlockLocation range,
                                         Buffer& buffer) const;
  absl::Status Decode(BlockType type, uint64_t offset, absl::string_view stored,
                      DecodeBuffers& buffers, Block& block) const;

  // DATA_LOSS: "HFile NAME: the PART at offset N PROBLEM".
  absl::Status Damage(absl::string_view part, uint64_t offset,
                      absl::string_view problem) const;

 private:
  const std::unique_ptr<ReadableFile> file_;
  const uint64_t file_size_;
  BlockCache& cache_;
  const uint64_t file_id_;
  BlockFormat format_;
};

}  // namespace stoa::hfile
