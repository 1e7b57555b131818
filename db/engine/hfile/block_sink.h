#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/engine/hfile/format.h"
#include "db/fs/file_system.h"
#include "stoa/schema.h"

namespace stoa::hfile {

// Writes blocks to a file, in large appends. After an error it drops what it is
// given, so that callers need check status() only once in a while.
class BlockSink {
 public:
  BlockSink(std::unique_ptr<WritableFile> file, Compression compression);

  BlockLocation Write(BlockType type, absl::string_view payload);
  // Ends the file with `trailer`, and syncs it.
  absl::Status Finish(absl::string_view trailer);

  const absl::Status& status() const { return status_; }
  const std::string& name() const { return file_->name(); }
  // Where the next block will start.
  uint64_t offset() const { return flushed_bytes_ + pending_.size(); }
  uint64_t uncompressed_bytes() const { return uncompressed_bytes_; }

 private:
  void Flush();

  const std::unique_ptr<WritableFile> file_;
  const Compression compression_;
  absl::Status status_;
  std::string pending_;
  uint64_t flushed_bytes_ = 0;
  uint64_t uncompressed_bytes_ = 0;
  std::array<int64_t, kBlockTypes> previous_offsets_;
};

}  // namespace stoa::hfile
