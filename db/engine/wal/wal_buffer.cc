#include "db/engine/wal/wal_buffer.h"

#include "db/base/check.h"
#include "db/base/coding.h"

namespace stoa {
namespace {

// A reader holds a whole batch in memory: at most this, and one more record.
constexpr size_t kBatchBytes = 1 << 20;
constexpr size_t kMaxRecordBytes = 1 << 30;
constexpr size_t kMaxIdleBytes = 4 << 20;

}  // namespace

void WalBuffer::Add(absl::Span<const absl::string_view> parts) {
  if (empty() || bytes_.size() - batch_starts_.back() >= kBatchBytes) {
    batch_starts_.push_back(bytes_.size());
    bytes_.append(WalBatchHeader::kBytes, '\0');
  }
  size_t record_bytes = 0;
  for (const absl::string_view part : parts) record_bytes += part.size();
  STOA_CHECK(record_bytes <= kMaxRecordBytes);
  AppendVarint(record_bytes, bytes_);
  for (const absl::string_view part : parts) {
    bytes_.append(part.data(), part.size());
  }
}

absl::string_view WalBuffer::Seal(const WalFileHeader& file, uint64_t offset,
                                  uint64_t synced) {
  size_t end = bytes_.size();
  for (auto start = batch_starts_.rbegin(); start != batch_starts_.rend();
       end = *start++) {
    SealWalBatch({&bytes_[*start], end - *start}, file, offset + *start,
                 synced);
  }
  return bytes_;
}

void WalBuffer::Clear() {
  bytes_.clear();
  batch_starts_.clear();
  if (bytes_.capacity() > kMaxIdleBytes) bytes_.shrink_to_fit();
}

}  // namespace stoa
