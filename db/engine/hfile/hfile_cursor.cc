#include "db/engine/hfile/hfile_cursor.h"

#include <algorithm>
#include <utility>

#include "db/engine/hfile/encoding.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa::hfile {
namespace {

constexpr size_t kMaxReadAheadBytes = 512 << 10;
// How far ahead of a scan the processor is asked to fetch.
constexpr size_t kPrefetchBytes = 1024;

// Reads data blocks past the cache, into memory that it uses again. Reads grow
// for as long as each starts about where the last one ended.
class UncachedReader {
 public:
  // The result lasts until the next call.
  absl::StatusOr<const Block*> Read(const BlockSource& source, BlockType type,
                                    const IndexCursor& index,
                                    const ReadContext& context) {
    const BlockLocation location = index.location();
    if (location.offset < window_.offset || location.offset > window_.end() ||
        location.end() > window_.end()) {
      if (!context.may_block) return WouldBlock();
      // Index blocks and Bloom chunks leave gaps between data blocks.
      const bool sequential = location.offset >= window_.end() &&
                              location.offset - window_.end() < window_.size;
      window_ = index.LocationWithFollowing(
          sequential ? std::min(size_t{3} * window_.size, kMaxReadAheadBytes)
                     : 0);
      STOA_ASSIGN_OR_RETURN(bytes_, source.Read(window_, buffers_.stored));
    }
    STOA_RETURN_IF_ERROR(source.Decode(
        type, location.offset,
        bytes_.substr(location.offset - window_.offset, location.size),
        buffers_, block_));
    return &block_;
  }

 private:
  BlockLocation window_;
  absl::string_view bytes_;  // Those of window_.
  DecodeBuffers buffers_;
  Block block_;
};

class FileCursor final : public Cursor {
 public:
  FileCursor(const BlockSource& source, const RootIndex& root,
             ReadContext& context)
      : format_(source.format().cells),
        source_(source),
        context_(context),
        index_(source, root, context) {}

  void Seek(CellKey key) override {
    if (!Search(key)) return;
    if (position_ < block_->size()) return Show();
    NextBlock();
  }

  void SeekBefore(CellKey key) override {
    if (!Search(key)) return;
    if (position_ == 0) {
      if (!Step(Direction::kBackward)) return;
      position_ = block_->size();
    }
    --position_;
    Show();
  }

  void Next() override {
    if (++position_ == block_->size()) [[unlikely]] {
      return NextBlock();
    }
    Show();
    __builtin_prefetch(cell_.bytes().data() + kPrefetchBytes);
  }

 private:
  void Show() {
    const StoredCell stored = format_.View(block_->Entry(position_));
    // Copied whole, the view goes through the stack and stalls the processor.
    cell_ = Cell({stored.cell.bytes().data(), stored.cell.bytes().size()});
    sequence_ = stored.sequence;
    valid_ = true;
  }

  // Sets block_ and position_ to the boundary between the cells before `key`
  // and the others, which may be either end of the block.
  bool Search(CellKey key) {
    if (!status_.ok() || index_.empty()) return false;
    if (block_ != nullptr && SearchInBlock(key)) return true;
    if (!Succeeded(index_.Seek(key)) || !Succeeded(EnterBlock())) return false;
    position_ = block_->CountCellsBefore(key);
    return true;
  }

  // False unless the block has cells on both sides of the boundary.
  bool SearchInBlock(CellKey key) {
    if (valid_ && position_ + 1 < block_->size() &&
        CompareKeys(key, block_->CellKeyAt(position_ + 1)) <= 0 &&
        CompareKeys(cell_.key(), key) < 0) {
      ++position_;
      return true;
    }
    position_ = block_->CountCellsBefore(key);
    return position_ > 0 && position_ < block_->size();
  }

  // Out of line, so that Next needs no stack frame.
  [[gnu::noinline]] void NextBlock() {
    if (!Step(Direction::kForward)) return;
    position_ = 0;
    Show();
  }

  bool Step(Direction direction) {
    valid_ = false;
    const absl::StatusOr<bool> moved = index_.Step(direction);
    return Succeeded(moved.status()) && *moved && Succeeded(EnterBlock());
  }

  // Makes block_ the one on which index_ stands.
  absl::Status EnterBlock() {
    const BlockLocation location = index_.location();
    if (block_ != nullptr && block_->file_offset == location.offset) {
      return absl::OkStatus();
    }
    const BlockType type = DataBlockType(source_.format().encoding);
    pin_ = source_.Find(type, location);
    block_ = pin_.get();
    if (block_ == nullptr) STOA_RETURN_IF_ERROR(ReadBlock(type, location));
    ++context_.metrics.blocks;
    return absl::OkStatus();
  }

  absl::Status ReadBlock(BlockType type, BlockLocation location) {
    if (context_.fill_cache) {
      STOA_ASSIGN_OR_RETURN(pin_, source_.Load(type, location, context_));
      block_ = pin_.get();
    } else {
      if (uncached_ == nullptr) uncached_ = std::make_unique<UncachedReader>();
      STOA_ASSIGN_OR_RETURN(block_,
                            uncached_->Read(source_, type, index_, context_));
    }
    ++context_.metrics.blocks_from_disk;
    return absl::OkStatus();
  }

  bool Succeeded(const absl::Status& status) {
    if (status.ok()) [[likely]] {
      return true;
    }
    status_ = status;
    valid_ = false;
    return false;
  }

  const Block* block_ = nullptr;
  size_t position_ = 0;
  const CellFormat format_;
  const BlockSource& source_;
  ReadContext& context_;
  IndexCursor index_;
  // One of these holds block_.
  SharedBlock pin_;
  std::unique_ptr<UncachedReader> uncached_;
};

}  // namespace

std::unique_ptr<Cursor> NewFileCursor(const BlockSource& source,
                                      const RootIndex& root,
                                      ReadContext& context) {
  return std::make_unique<FileCursor>(source, root, context);
}

}  // namespace stoa::hfile
