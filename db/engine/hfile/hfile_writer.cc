#include "db/engine/hfile/hfile_writer.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/engine/hfile/block_frame.h"
#include "db/engine/hfile/block_sink.h"
#include "db/engine/hfile/bloom_writer.h"
#include "db/engine/hfile/buffer.h"
#include "db/engine/hfile/cell_format.h"
#include "db/engine/hfile/encoding.h"
#include "db/engine/hfile/file_info.h"
#include "db/engine/hfile/index_writer.h"
#include "db/engine/hfile/trailer.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {
namespace hfile {
namespace {

// What the file info says of the cells.
struct Statistics {
  void Add(Cell cell, Sequence sequence) {
    const CellKey key = cell.key();
    ++cells;
    key_bytes += key.bytes().size();
    value_bytes += cell.value().size();
    max_tags_bytes = std::max(max_tags_bytes, cell.tags().size());
    max_sequence = std::max(max_sequence, sequence);
    timestamps.min = std::min(timestamps.min, key.timestamp());
    timestamps.max = std::max(timestamps.max, key.timestamp());
    if (key.type() == CellType::kPut) {
      earliest_put = std::min(earliest_put, key.timestamp());
      return;
    }
    ++markers;
    hides_older_cells |= key.type() == CellType::kDeleteColumn ||
                         key.type() == CellType::kDeleteFamily;
    if (key.type() == CellType::kDeleteFamily ||
        key.type() == CellType::kDeleteFamilyVersion) {
      ++family_markers;
    }
  }

  void Describe(CellFormat format, FileInfo& out) const {
    const uint64_t divisor = std::max<uint64_t>(cells, 1);
    out.SetNumber<uint32_t>(info::kAverageKeyBytes, key_bytes / divisor);
    out.SetNumber<uint32_t>(info::kAverageValueBytes, value_bytes / divisor);
    out.SetNumber<uint64_t>(info::kMarkers, markers);
    out.SetNumber<uint64_t>(info::kFamilyMarkers, family_markers);
    out.SetNumber<Timestamp>(info::kEarliestPut, earliest_put);
    out.SetNumber<Sequence>(info::kMaxFileSequence, max_sequence);
    out.SetNumber<Timestamp>(info::kMinTimestamp, timestamps.min);
    // HBase skips a file by this range alone, so it covers what markers hide.
    out.SetTimestamps({hides_older_cells ? 0 : timestamps.min, timestamps.max});
    if (format.with_tags) {
      out.SetNumber<uint32_t>(info::kMaxTagsBytes, max_tags_bytes);
      out.SetNumber<uint8_t>(info::kTagsCompressed, 0);
    }
    if (format.with_sequences) {
      out.SetNumber<uint32_t>(info::kHasSequences, 1);
      out.SetNumber<Sequence>(info::kMaxCellSequence, max_sequence);
    }
  }

  uint64_t cells = 0;
  uint64_t markers = 0;
  uint64_t family_markers = 0;
  uint64_t key_bytes = 0;
  uint64_t value_bytes = 0;
  size_t max_tags_bytes = 0;
  Sequence max_sequence = 0;
  TimestampSpan timestamps = {.min = kLatest, .max = -1};
  Timestamp earliest_put = kLatest;
  bool hides_older_cells = false;
};

// Everything that HFileWriter does.
class Writer {
 public:
  Writer(std::unique_ptr<WritableFile> file, HFileOptions options)
      : options_(std::move(options)),
        format_{options_.with_tags, options_.with_sequences},
        block_room_(PayloadRoom(options_.family.block_bytes)),
        sink_(std::move(file), options_.family.compression),
        index_(sink_, options_.index_block_bytes),
        bloom_(sink_, options_.family, options_.bloom_block_bytes) {}

  absl::Status Add(Cell cell, Sequence sequence);
  void SetInfo(absl::string_view name, absl::string_view value) {
    given_info_.Set(name, value);
  }
  void SetMeta(absl::string_view name, absl::string_view contents) {
    meta_blocks_[std::string(name)] = std::string(contents);
  }
  absl::StatusOr<int64_t> Finish();

 private:
  // Why the cell cannot come next, or null.
  const char* Objection(Cell cell, Sequence sequence) const;
  void StartDataBlock(CellKey first_key, size_t first_size);
  void WriteDataBlock();
  std::vector<IndexEntry> WriteMetaBlocks();
  FileInfo CompleteInfo();

  const HFileOptions options_;
  const CellFormat format_;
  const size_t block_room_;
  BlockSink sink_;
  IndexWriter index_;
  BloomWriter bloom_;
  Statistics statistics_;
  Trailer trailer_;
  FileInfo given_info_;
  std::map<std::string, std::string> meta_blocks_;

  // The open data block, which is empty only while the file is.
  Buffer buffer_;
  char* cells_ = nullptr;
  std::vector<uint32_t> offsets_;
  std::string index_key_;
  CellKey last_key_;  // In the open block.
  Sequence last_sequence_ = 0;
  std::string encoded_;
};

const char* Writer::Objection(Cell cell, Sequence sequence) const {
  if (!format_.with_tags && !cell.tags().empty()) return "has tags";
  if (!format_.with_sequences && sequence != 0) return "has a sequence number";
  if (!IsStoredType(cell.type())) return "has an unknown type";
  if (statistics_.cells == 0) return nullptr;
  const int order = CompareKeys(last_key_, cell.key());
  if (order > 0 || (order == 0 && last_sequence_ < sequence)) {
    return "is out of order";
  }
  if (CompareBytes(last_key_.family(), cell.family()) != 0) {
    return "is of another family";
  }
  return nullptr;
}

absl::Status Writer::Add(Cell cell, Sequence sequence) {
  const CellKey key = cell.key();
  if (const char* objection = Objection(cell, sequence)) [[unlikely]] {
    return absl::InvalidArgumentError(
        absl::StrCat("HFile ", sink_.name(), " cannot take a cell of row ",
                     Printable(key.row()), " that ", objection));
  }
  const size_t size = format_.Size(key, cell.value(), cell.tags(), sequence);
  if (offsets_.empty() || offsets_.back() + size > block_room_) [[unlikely]] {
    StartDataBlock(key, size);
  }
  char* const start = cells_ + offsets_.back();
  format_.Store(key, cell.value(), cell.tags(), sequence, start);
  offsets_.push_back(offsets_.back() + size);
  last_key_ = CellKey({start + Cell::kHeaderBytes, key.bytes().size()});
  last_sequence_ = sequence;
  statistics_.Add(cell, sequence);
  bloom_.Add(key);
  return sink_.status();
}

void Writer::StartDataBlock(CellKey first_key, size_t first_size) {
  if (offsets_.empty()) {
    // Readers take the first key of the index for that of the file.
    index_key_ = std::string(first_key.bytes());
  } else {
    WriteDataBlock();
    index_key_ = KeyBetween(last_key_, first_key);
  }
  cells_ = buffer_.Reset(std::max(block_room_, first_size)).data();
  offsets_.assign(1, 0);
}

void Writer::WriteDataBlock() {
  const Encoding encoding = options_.family.encoding;
  const BlockLocation location =
      sink_.Write(DataBlockType(encoding),
                  EncodeCells(encoding, format_, {cells_, offsets_.back()},
                              offsets_, encoded_));
  trailer_.first_data_offset =
      std::min(trailer_.first_data_offset, location.offset);
  trailer_.last_data_offset = location.offset;
  index_.Add({location, std::move(index_key_)});
}

std::vector<IndexEntry> Writer::WriteMetaBlocks() {
  std::vector<IndexEntry> entries;
  entries.reserve(meta_blocks_.size());
  for (const auto& [name, contents] : meta_blocks_) {
    entries.push_back({sink_.Write(BlockType::kMeta, contents), name});
  }
  return entries;
}

FileInfo Writer::CompleteInfo() {
  FileInfo own;
  statistics_.Describe(format_, own);
  bloom_.Describe(own);
  own.SetNumber<int64_t>(info::kCreateTime, options_.create_time_ms);
  own.SetNumber<uint8_t>(info::kMajorCompaction, 0);
  own.Set(info::kEncoding, EncodingName(options_.family.encoding));
  if (statistics_.cells > 0) own.Set(info::kLastKey, last_key_.bytes());
  given_info_.AddMissing(std::move(own));
  return std::move(given_info_);
}

absl::StatusOr<int64_t> Writer::Finish() {
  if (!offsets_.empty()) WriteDataBlock();
  bloom_.WriteLastChunk();
  std::string meta_index;
  AppendRootEntries(WriteMetaBlocks(), meta_index);

  index_.Finish(trailer_);
  sink_.Write(BlockType::kRootIndex, meta_index);
  trailer_.file_info_offset =
      sink_.Write(BlockType::kFileInfo, CompleteInfo().Encode()).offset;
  bloom_.WriteMeta();

  trailer_.meta_index_entries = meta_blocks_.size();
  trailer_.cells = statistics_.cells;
  trailer_.compression = options_.family.compression;
  trailer_.uncompressed_bytes = sink_.uncompressed_bytes() + Trailer::kBytes;
  STOA_RETURN_IF_ERROR(sink_.Finish(trailer_.Encode()));
  return static_cast<int64_t>(sink_.offset());
}

}  // namespace
}  // namespace hfile

class HFileWriter::Impl : public hfile::Writer {
 public:
  using Writer::Writer;
};

HFileWriter::HFileWriter(std::unique_ptr<WritableFile> file,
                         HFileOptions options)
    : impl_(std::make_unique<Impl>(std::move(file), std::move(options))) {}

HFileWriter::~HFileWriter() = default;

absl::Status HFileWriter::Add(Cell cell, Sequence sequence) {
  return impl_->Add(cell, sequence);
}

void HFileWriter::SetInfo(absl::string_view name, absl::string_view value) {
  impl_->SetInfo(name, value);
}

void HFileWriter::SetMeta(absl::string_view name, absl::string_view contents) {
  impl_->SetMeta(name, contents);
}

absl::StatusOr<int64_t> HFileWriter::Finish() { return impl_->Finish(); }

}  // namespace stoa
