#include "db/engine/hfile/block_sink.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "db/engine/hfile/block_frame.h"

namespace stoa::hfile {
namespace {

// Few system calls, yet the bytes are still in the processor's cache.
constexpr size_t kAppendBytes = 512 << 10;
// Stays readable even if compression makes it grow.
constexpr size_t kMaxPayloadBytes = kMaxBlockBytes / 2;

}  // namespace

BlockSink::BlockSink(std::unique_ptr<WritableFile> file,
                     Compression compression)
    : file_(std::move(file)), compression_(compression) {
  previous_offsets_.fill(-1);
}

BlockLocation BlockSink::Write(BlockType type, absl::string_view payload) {
  if (payload.size() > kMaxPayloadBytes) {
    status_.Update(absl::InvalidArgumentError(absl::StrFormat(
        "HFile %s cannot take a block of %d bytes; the limit is %d", name(),
        payload.size(), kMaxPayloadBytes)));
    return {};
  }
  const uint64_t start = offset();
  const int64_t previous =
      std::exchange(previous_offsets_[static_cast<size_t>(type)], start);
  AppendBlock(type, payload, compression_, previous, pending_);
  uncompressed_bytes_ += kBlockHeaderBytes + payload.size();
  if (pending_.size() >= kAppendBytes) Flush();
  return {start, static_cast<uint32_t>(offset() - start)};
}

absl::Status BlockSink::Finish(absl::string_view trailer) {
  Append(trailer, pending_);
  Flush();
  if (status_.ok()) status_ = file_->Sync();
  return status_;
}

void BlockSink::Flush() {
  if (status_.ok()) status_ = file_->Append(pending_);
  flushed_bytes_ += pending_.size();
  pending_.clear();
}

}  // namespace stoa::hfile
