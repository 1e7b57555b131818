#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/hfile/block_cache.h"
#include "db/fs/file_system.h"

namespace stoa {

// What a file says of itself, known without reading a data block.
struct HFileSummary {
  int64_t cells = 0;
  std::string first_row;
  std::string last_row;
  // Of every cell, markers too; inclusive. HBase's files may give wider bounds.
  Timestamp min_timestamp = 0;
  Timestamp max_timestamp = kLatest;
  // False only where the file is known to have none.
  bool may_have_markers = true;
  bool may_have_tags = true;
};

// Reads one HFile, version 3, whoever wrote it. Thread-safe. Damage is
// DATA_LOSS, with the file's name and the offset, and never wrong data.
class HFileReader {
 public:
  // `cache` must outlive the reader, whose blocks leave it with the reader.
  static absl::StatusOr<std::unique_ptr<HFileReader>> Open(
      std::unique_ptr<ReadableFile> file, BlockCache& cache);
  ~HFileReader();

  const HFileSummary& summary() const;
  // See ReadableFile.
  int64_t local_bytes() const;
  // About how much of the data lies before `row`, from 0 to 1. Reads at most
  // one data block.
  absl::StatusOr<double> ShareBefore(absl::string_view row) const;
  std::optional<absl::string_view> Info(absl::string_view name) const;
  // Reads a meta block; nullopt if the file has none of that name.
  absl::StatusOr<std::optional<std::string>> ReadMeta(
      absl::string_view name) const;

  // These ask the Bloom filter. False is certain; true is also the answer when
  // the file's filter is of no use for the question.
  absl::StatusOr<bool> MayHaveRow(absl::string_view row,
                                  ReadContext& context) const;
  // Family markers have the empty qualifier: ask for that one too.
  absl::StatusOr<bool> MayHaveColumn(absl::string_view row,
                                     absl::string_view qualifier,
                                     ReadContext& context) const;
  absl::StatusOr<bool> MayHaveRowPrefix(absl::string_view prefix,
                                        ReadContext& context) const;

  // The reader and `context` must outlive the cursor. Index blocks and Bloom
  // chunks enter the cache whatever ReadContext::fill_cache says.
  std::unique_ptr<Cursor> NewCursor(ReadContext& context) const;
  // For a read of `row` alone. Null if the Bloom filter rules it out. If the
  // cursor is valid, it has been sought to the start of that row already.
  absl::StatusOr<std::unique_ptr<Cursor>> NewRowCursor(
      absl::string_view row, ReadContext& context) const;

 private:
  struct Contents;
  explicit HFileReader(std::unique_ptr<const Contents> contents);

  const std::unique_ptr<const Contents> contents_;
  // For how many calls on end NewRowCursor has seen no miss, up to a limit.
  // Only a hint, so threads may lose each other's changes.
  mutable std::atomic<int> found_streak_ = 0;
};

}  // namespace stoa
