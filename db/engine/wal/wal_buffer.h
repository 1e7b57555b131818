#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/engine/wal/wal_format.h"

namespace stoa {

// Records on their way to the log, laid out as they will lie in a file.
class WalBuffer {
 public:
  bool empty() const { return bytes_.empty(); }
  int64_t size() const { return std::ssize(bytes_); }

  // Adds the concatenation of `parts` as one record.
  void Add(absl::Span<const absl::string_view> parts);

  // The bytes to write at `offset` of `file`. After a failed write they can be
  // sealed again, for another place.
  absl::string_view Seal(const WalFileHeader& file, uint64_t offset,
                         uint64_t synced);

  // Keeps the memory for the next records, unless it is a lot.
  void Clear();

  void swap(WalBuffer& other) noexcept {
    bytes_.swap(other.bytes_);
    batch_starts_.swap(other.batch_starts_);
  }

 private:
  std::string bytes_;
  std::vector<size_t> batch_starts_;
};

}  // namespace stoa
