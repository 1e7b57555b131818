#include "db/engine/hfile/hfile_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/engine/hfile/block_frame.h"
#include "db/engine/hfile/block_source.h"
#include "db/engine/hfile/bloom_reader.h"
#include "db/engine/hfile/encoding.h"
#include "db/engine/hfile/file_info.h"
#include "db/engine/hfile/hfile_cursor.h"
#include "db/engine/hfile/index_format.h"
#include "db/engine/hfile/trailer.h"
#include "db/model/cell_codec.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {
namespace hfile {
namespace {

// The middle entry's leaf and its position there, after the root's entries.
constexpr size_t kMiddleEntryBytes = BlockLocation::kEncodedBytes + 4;

// One read of this much opens all but large files.
constexpr uint64_t kTailBytes = 16 << 10;

// Reads what a file has between its data and its trailer: consecutive blocks
// that no index lists.
class Opener {
 public:
  explicit Opener(BlockSource& source) : source_(source) {}

  // These must be called in order.
  absl::Status ReadTrailer();
  absl::Status ReadRootIndex(RootIndex& root);
  absl::Status ReadMetaIndex(std::vector<IndexEntry>& entries);
  absl::Status ReadFileInfo(FileInfo& file_info);
  absl::Status ReadBloom(const FileInfo& file_info, BloomReader& bloom);
  absl::Status Summarize(const RootIndex& root, const FileInfo& file_info,
                         HFileSummary& summary) const;

 private:
  // The payload lasts until the next call.
  absl::StatusOr<absl::string_view> NextBlock(BlockType type);
  absl::Status BadBlock(absl::string_view problem) const {
    return source_.Damage("block", block_.file_offset, problem);
  }
  absl::Status BadTrailer(absl::string_view problem) const {
    return source_.Damage("trailer", trailer_offset_, problem);
  }

  BlockSource& source_;
  uint64_t trailer_offset_ = 0;
  Trailer trailer_;
  absl::string_view rest_;  // Ends at the trailer.
  DecodeBuffers buffers_;
  Block block_;
};

absl::Status Opener::ReadTrailer() {
  if (source_.file_size() < Trailer::kBytes) {
    return BadTrailer("is missing: the file is too short to be an HFile");
  }
  trailer_offset_ = source_.file_size() - Trailer::kBytes;
  const auto tail_bytes =
      static_cast<uint32_t>(std::min(source_.file_size(), kTailBytes));
  const uint64_t tail_offset = source_.file_size() - tail_bytes;
  STOA_ASSIGN_OR_RETURN(
      const absl::string_view tail,
      source_.Read({tail_offset, tail_bytes}, buffers_.stored));
  const absl::StatusOr<Trailer> trailer =
      Trailer::Decode(tail.substr(trailer_offset_ - tail_offset));
  if (!trailer.ok()) return BadTrailer(trailer.status().message());
  trailer_ = *trailer;
  const uint64_t start = trailer_.root_index_offset;
  if (start > trailer_offset_ || trailer_offset_ - start > kMaxBlockBytes ||
      trailer_.index_levels == 0 || trailer_.index_levels > kMaxIndexLevels ||
      trailer_.cells > INT64_MAX ||
      trailer_.cells < trailer_.root_index_entries ||
      (trailer_.cells > 0 && trailer_.root_index_entries == 0)) {
    return BadTrailer("is malformed");
  }
  source_.format().compression = trailer_.compression;
  if (start >= tail_offset) {
    rest_ = tail.substr(start - tail_offset, trailer_offset_ - start);
    return absl::OkStatus();
  }
  STOA_ASSIGN_OR_RETURN(
      rest_,
      source_.Read({start, static_cast<uint32_t>(trailer_offset_ - start)},
                   buffers_.stored));
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> Opener::NextBlock(BlockType type) {
  const absl::string_view stored = rest_.substr(0, ClaimedBlockSize(rest_));
  STOA_RETURN_IF_ERROR(source_.Decode(type, trailer_offset_ - rest_.size(),
                                      stored, buffers_, block_));
  rest_.remove_prefix(stored.size());
  return block_.bytes;
}

absl::Status Opener::ReadRootIndex(RootIndex& root) {
  STOA_ASSIGN_OR_RETURN(const absl::string_view payload,
                        NextBlock(BlockType::kRootIndex));
  ByteReader in(payload);
  const std::vector<IndexEntry> entries =
      ReadRootEntries(trailer_.root_index_entries, in);
  if (trailer_.index_levels > 1) in.Bytes(kMiddleEntryBytes);
  if (!in.ok() || !in.rest().empty()) {
    return BadTrailer("does not match the root index");
  }
  if (entries.empty()) return absl::OkStatus();

  // In memory, the root has the form of the other levels.
  const std::string encoded = EncodeIndexBlock(entries);
  char* const bytes = root.block.storage.Reset(encoded.size()).data();
  std::ranges::copy(encoded, bytes);
  if (!DecodeIndexBlock({bytes, encoded.size()}, root.block)) {
    return BadBlock("is malformed");
  }
  root.block.file_offset = block_.file_offset;
  root.levels = trailer_.index_levels;
  return absl::OkStatus();
}

absl::Status Opener::ReadMetaIndex(std::vector<IndexEntry>& entries) {
  STOA_ASSIGN_OR_RETURN(const absl::string_view payload,
                        NextBlock(BlockType::kRootIndex));
  ByteReader in(payload);
  entries = ReadRootEntries(trailer_.meta_index_entries, in);
  if (!in.ok() || !in.rest().empty()) {
    return BadTrailer("does not match the meta index");
  }
  return absl::OkStatus();
}

absl::Status Opener::ReadFileInfo(FileInfo& file_info) {
  STOA_ASSIGN_OR_RETURN(const absl::string_view payload,
                        NextBlock(BlockType::kFileInfo));
  if (block_.file_offset != trailer_.file_info_offset) {
    return BadTrailer("does not match the file info");
  }
  std::optional<FileInfo> decoded = FileInfo::Decode(payload);
  if (!decoded) return BadBlock("is malformed");
  file_info = *std::move(decoded);

  const absl::string_view name =
      file_info.Get(info::kEncoding).value_or(EncodingName(Encoding::kNone));
  const std::optional<Encoding> encoding = EncodingNamed(name);
  if (!encoding) {
    return BadBlock(
        absl::StrCat("names the unsupported encoding ", Printable(name)));
  }
  if (file_info.GetNumber<uint8_t>(info::kTagsCompressed).value_or(0) != 0 &&
      file_info.GetNumber<uint32_t>(info::kMaxTagsBytes) != 0U) {
    return BadBlock("says that tags are compressed, which is not supported");
  }
  source_.format().encoding = *encoding;
  source_.format().cells = {
      .with_tags = file_info.Get(info::kMaxTagsBytes).has_value(),
      .with_sequences =
          file_info.GetNumber<uint32_t>(info::kHasSequences) == 1U};
  return absl::OkStatus();
}

// HBase may add a second filter, of the rows with family markers. It is unused.
absl::Status Opener::ReadBloom(const FileInfo& file_info, BloomReader& bloom) {
  if (!file_info.Get(info::kLastBloomKey)) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(const absl::string_view payload,
                        NextBlock(BlockType::kBloomMeta));
  std::optional<BloomReader> decoded = BloomReader::Decode(payload, file_info);
  if (!decoded) return BadBlock("is malformed");
  bloom = *std::move(decoded);
  return absl::OkStatus();
}

absl::Status Opener::Summarize(const RootIndex& root, const FileInfo& file_info,
                               HFileSummary& summary) const {
  summary.cells = static_cast<int64_t>(trailer_.cells);
  summary.may_have_markers = file_info.GetNumber<int64_t>(info::kMarkers) != 0;
  summary.may_have_tags =
      source_.format().cells.with_tags &&
      file_info.GetNumber<uint32_t>(info::kMaxTagsBytes) != 0U;
  if (summary.cells == 0) return absl::OkStatus();

  const CellKey last(file_info.Get(info::kLastKey).value_or(""));
  if (!IsWellFormed(last)) {
    return source_.Damage("block", trailer_.file_info_offset,
                          "lacks the last key");
  }
  summary.first_row = std::string(root.block.ChildKeyAt(0).row());
  summary.last_row = std::string(last.row());
  const TimestampSpan timestamps = file_info.GetTimestamps();
  summary.min_timestamp = file_info.GetNumber<Timestamp>(info::kMinTimestamp)
                              .value_or(timestamps.min);
  summary.max_timestamp = timestamps.max;
  return absl::OkStatus();
}

}  // namespace
}  // namespace hfile

// A search for a row that is not there costs about four questions to the
// filter.
constexpr int kStreakToExpectRows = 8;

struct HFileReader::Contents {
  Contents(std::unique_ptr<ReadableFile> file, BlockCache& cache)
      : source(std::move(file), cache) {}

  hfile::BlockSource source;
  hfile::RootIndex root;
  hfile::BloomReader bloom;
  HFileSummary summary;
  hfile::FileInfo file_info;
  std::vector<hfile::IndexEntry> meta_blocks;
};

absl::StatusOr<std::unique_ptr<HFileReader>> HFileReader::Open(
    std::unique_ptr<ReadableFile> file, BlockCache& cache) {
  auto read = std::make_unique<Contents>(std::move(file), cache);
  hfile::Opener opener(read->source);
  STOA_RETURN_IF_ERROR(opener.ReadTrailer());
  STOA_RETURN_IF_ERROR(opener.ReadRootIndex(read->root));
  STOA_RETURN_IF_ERROR(opener.ReadMetaIndex(read->meta_blocks));
  STOA_RETURN_IF_ERROR(opener.ReadFileInfo(read->file_info));
  STOA_RETURN_IF_ERROR(opener.ReadBloom(read->file_info, read->bloom));
  STOA_RETURN_IF_ERROR(
      opener.Summarize(read->root, read->file_info, read->summary));
  return std::unique_ptr<HFileReader>(new HFileReader(std::move(read)));
}

HFileReader::HFileReader(std::unique_ptr<const Contents> contents)
    : contents_(std::move(contents)) {}

HFileReader::~HFileReader() = default;

const HFileSummary& HFileReader::summary() const { return contents_->summary; }

int64_t HFileReader::local_bytes() const {
  return contents_->source.local_bytes();
}

absl::StatusOr<double> HFileReader::ShareBefore(absl::string_view row) const {
  if (summary().cells == 0 || row <= summary().first_row) return 0.0;
  if (row > summary().last_row) return 1.0;
  const hfile::BlockSource& source = contents_->source;
  const ReadContext context;
  hfile::IndexCursor index(source, contents_->root, context);
  SearchKey search;
  STOA_RETURN_IF_ERROR(index.Seek(search.AfterRow(summary().last_row)));
  const auto data_bytes = static_cast<double>(index.location().end());

  const CellKey key = search.FirstOnRow(row);
  STOA_RETURN_IF_ERROR(index.Seek(key));
  const hfile::BlockLocation location = index.location();
  STOA_ASSIGN_OR_RETURN(
      const hfile::SharedBlock block,
      source.Get(hfile::DataBlockType(source.format().encoding), location,
                 context));
  const double share_of_block =
      static_cast<double>(block->offsets[block->CountCellsBefore(key)]) /
      block->offsets.back();
  return (static_cast<double>(location.offset) +
          share_of_block * location.size) /
         data_bytes;
}

std::optional<absl::string_view> HFileReader::Info(
    absl::string_view name) const {
  return contents_->file_info.Get(name);
}

absl::StatusOr<std::optional<std::string>> HFileReader::ReadMeta(
    absl::string_view name) const {
  for (const hfile::IndexEntry& entry : contents_->meta_blocks) {
    if (entry.key != name) continue;
    STOA_ASSIGN_OR_RETURN(
        const hfile::SharedBlock block,
        contents_->source.Get(hfile::BlockType::kMeta, entry.location, {}));
    return std::string(block->bytes);
  }
  return std::nullopt;
}

absl::StatusOr<bool> HFileReader::MayHaveRow(absl::string_view row,
                                             ReadContext& context) const {
  const hfile::BloomReader& bloom = contents_->bloom;
  if (bloom.type() != BloomType::kRow &&
      bloom.type() != BloomType::kRowPrefix) {
    return true;
  }
  return bloom.MayHave(row.substr(0, bloom.prefix_bytes()), contents_->source,
                       context);
}

absl::StatusOr<bool> HFileReader::MayHaveColumn(absl::string_view row,
                                                absl::string_view qualifier,
                                                ReadContext& context) const {
  const hfile::BloomReader& bloom = contents_->bloom;
  if (bloom.type() != BloomType::kRowColumn) return MayHaveRow(row, context);
  thread_local SearchKey key;
  return bloom.MayHave(key.FirstOnColumn(row, {}, qualifier).bytes(),
                       contents_->source, context);
}

absl::StatusOr<bool> HFileReader::MayHaveRowPrefix(absl::string_view prefix,
                                                   ReadContext& context) const {
  if (prefix.size() < contents_->bloom.prefix_bytes()) return true;
  return MayHaveRow(prefix, context);
}

std::unique_ptr<Cursor> HFileReader::NewCursor(ReadContext& context) const {
  return hfile::NewFileCursor(contents_->source, contents_->root, context);
}

// The Bloom filter is wasted on a row that is there. So while reads keep
// finding their rows, they look in the cache first, and ask the filter only
// before they would go to the disk.
absl::StatusOr<std::unique_ptr<Cursor>> HFileReader::NewRowCursor(
    absl::string_view row, ReadContext& context) const {
  const int streak = found_streak_.load(std::memory_order_relaxed);
  if (streak == kStreakToExpectRows) {
    std::unique_ptr<Cursor> cursor = NewCursor(context);
    const bool may_block = std::exchange(context.may_block, false);
    cursor->Seek(SearchKey().FirstOnRow(row));
    context.may_block = may_block;
    if (cursor->status().ok()) {
      if (!cursor->valid() || cursor->cell().row() != row) {
        found_streak_.store(0, std::memory_order_relaxed);
      }
      return cursor;
    }
  }
  STOA_ASSIGN_OR_RETURN(const bool found, MayHaveRow(row, context));
  const int next = found ? std::min(streak + 1, kStreakToExpectRows) : 0;
  if (next != streak) found_streak_.store(next, std::memory_order_relaxed);
  return found ? NewCursor(context) : nullptr;
}

}  // namespace stoa
