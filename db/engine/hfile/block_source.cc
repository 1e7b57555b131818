#include "db/engine/hfile/block_source.h"

#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/engine/hfile/block_frame.h"
#include "db/engine/hfile/encoding.h"
#include "db/engine/hfile/index_format.h"
#include "stoa/status.h"

namespace stoa::hfile {
namespace {

bool DecodePayload(const BlockFormat& format, absl::string_view payload,
                   Buffer& buffer, Block& block) {
  if (block.IsData()) {
    const std::optional<absl::string_view> cells =
        DecodeCells(format.encoding, format.cells, payload, buffer);
    block.bytes = cells.value_or("");
    return format.cells.Locate(block.bytes, block.offsets);
  }
  if (block.type == BlockType::kLeafIndex ||
      block.type == BlockType::kIntermediateIndex) {
    return DecodeIndexBlock(payload, block);
  }
  block.bytes = payload;
  return block.type != BlockType::kBloomChunk || !payload.empty();
}

// Of buffers that have served one block, the one that it ended up in.
Buffer& LastUsed(DecodeBuffers& buffers) {
  if (buffers.decoded.capacity() > 0) return buffers.decoded;
  if (buffers.decompressed.capacity() > 0) return buffers.decompressed;
  return buffers.stored;
}

}  // namespace

BlockSource::BlockSource(std::unique_ptr<ReadableFile> file, BlockCache& cache)
    : file_(std::move(file)),
      file_size_(file_->size()),
      cache_(cache),
      file_id_(cache.NewFileId()) {}

BlockSource::~BlockSource() { cache_.EraseFile(file_id_); }

absl::StatusOr<SharedBlock> BlockSource::Get(BlockType type,
                                             BlockLocation location,
                                             const ReadContext& context) const {
  if (SharedBlock block = Find(type, location)) return block;
  return Load(type, location, context);
}

SharedBlock BlockSource::Find(BlockType type, BlockLocation location) const {
  SharedBlock block = cache_.Find({file_id_, location.offset});
  // A damaged index can name a block of another type, which Load reports.
  if (block != nullptr && block->type != type) return nullptr;
  return block;
}

absl::StatusOr<SharedBlock> BlockSource::Load(
    BlockType type, BlockLocation location, const ReadContext& context) const {
  if (!context.may_block) return WouldBlock();
  DecodeBuffers buffers;
  STOA_ASSIGN_OR_RETURN(const absl::string_view stored,
                        Read(location, buffers.stored));
  auto block = std::make_shared<Block>();
  STOA_RETURN_IF_ERROR(Decode(type, location.offset, stored, buffers, *block));
  block->storage = std::move(LastUsed(buffers));
  if (block->IsData()) {
    block->offsets.shrink_to_fit();
    block->IndexCells();
  }
  cache_.Insert({file_id_, location.offset}, block);
  return block;
}

absl::StatusOr<absl::string_view> BlockSource::Read(BlockLocation range,
                                                    Buffer& buffer) const {
  if (range.size > kMaxBlockBytes || range.offset > file_size_ ||
      range.end() > file_size_) {
    return Damage("block", range.offset,
                  absl::StrFormat("cannot be %d bytes long in a file of %d",
                                  range.size, file_size_));
  }
  const absl::Span<char> bytes = buffer.Reset(range.size);
  STOA_RETURN_IF_ERROR(
      file_->ReadAt(static_cast<int64_t>(range.offset), bytes));
  return absl::string_view(bytes.data(), bytes.size());
}

absl::Status BlockSource::Decode(BlockType type, uint64_t offset,
                                 absl::string_view stored,
                                 DecodeBuffers& buffers, Block& block) const {
  const absl::StatusOr<absl::string_view> payload =
      UnpackBlock(type, stored, format_.compression, buffers.decompressed);
  if (!payload.ok()) return Damage("block", offset, payload.status().message());
  block.type = type;
  block.file_offset = offset;
  if (!DecodePayload(format_, *payload, buffers.decoded, block)) {
    return Damage("block", offset, "is malformed");
  }
  return absl::OkStatus();
}

absl::Status BlockSource::Damage(absl::string_view part, uint64_t offset,
                                 absl::string_view problem) const {
  return absl::DataLossError(absl::StrFormat("HFile %s: the %s at offset %d %s",
                                             file_->name(), part, offset,
                                             problem));
}

}  // namespace stoa::hfile
