#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/hfile/block_source.h"
#include "db/engine/hfile/file_info.h"
#include "db/engine/hfile/index_format.h"
#include "stoa/schema.h"

namespace stoa::hfile {

// A file's Bloom filter, whose chunks are in the block cache. Thread-safe.
class BloomReader {
 public:
  // The filter of a file that has none.
  BloomReader() = default;
  // Returns nullopt if `meta` is malformed. A filter of an unknown kind counts
  // as none.
  static std::optional<BloomReader> Decode(absl::string_view meta,
                                           const FileInfo& file_info);

  BloomType type() const { return type_; }
  // How much of a row is a key of the filter.
  size_t prefix_bytes() const { return prefix_bytes_; }

  // Requires a type. For kRowColumn, `key` is the FirstOnColumn of no family.
  absl::StatusOr<bool> MayHave(absl::string_view key, const BlockSource& source,
                               const ReadContext& context) const;

 private:
  BloomType type_ = BloomType::kNone;
  size_t prefix_bytes_ = std::string::npos;
  uint32_t probes_ = 0;
  std::vector<IndexEntry> chunks_;
};

}  // namespace stoa::hfile
