#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/cursor.h"
#include "db/fs/file_system.h"
#include "stoa/cell.h"
#include "stoa/schema.h"

namespace stoa {

struct HFileOptions {
  // Gives the block size, encoding, compression and Bloom type.
  FamilySchema family;
  int index_block_bytes = 128 << 10;
  int bloom_block_bytes = 128 << 10;
  // Whether any cell may have tags, and any a sequence number above 0.
  bool with_tags = true;
  bool with_sequences = true;
  int64_t create_time_ms = 0;
};

// Writes one HFile, version 3. For one thread.
class HFileWriter {
 public:
  HFileWriter(std::unique_ptr<WritableFile> file, HFileOptions options);
  ~HFileWriter();

  // Cells must be of one family, come in Cursor's order and keep to the
  // options; any other is INVALID_ARGUMENT, and is left out.
  absl::Status Add(Cell cell, Sequence sequence);

  // Adds an entry to the file-info block. It overrides one that the writer
  // would add itself, such as MAX_SEQ_ID_KEY.
  void SetInfo(absl::string_view name, absl::string_view value);
  // Adds a meta block, for what is too large to stay in every reader's memory.
  void SetMeta(absl::string_view name, absl::string_view contents);

  // Completes and syncs the file, though not its folder. Returns its size.
  // No call may follow.
  absl::StatusOr<int64_t> Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace stoa
