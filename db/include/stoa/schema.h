#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/limits.h"

namespace stoa {

// What must have happened to a write before it is acknowledged, weakest first.
enum class Durability : uint8_t {
  kDefault,   // The table's level; for a table, kFsyncWal.
  kSkipWal,   // Nothing: a crash loses it unless it was flushed.
  kAsyncWal,  // It is queued for the log, which gets it within a second.
  kSyncWal,   // The operating system has it: it survives kill -9.
  kFsyncWal,  // The disk has it: it survives a power cut.
};

enum class Compression : uint8_t { kNone, kGz, kSnappy, kLz4, kZstd };
enum class Encoding : uint8_t { kNone, kPrefix, kDiff, kFastDiff, kRowIndexV1 };
enum class BloomType : uint8_t { kNone, kRow, kRowColumn, kRowPrefix };

// Settings under HBase's names, such as VERSIONS = "3".
using Attributes = std::map<std::string, std::string>;

struct FamilySchema {
  std::string name;
  int max_versions = 1;
  int min_versions = 0;                           // These many outlive `ttl`.
  absl::Duration ttl = absl::InfiniteDuration();  // Whole seconds.
  Compression compression = Compression::kNone;
  Encoding encoding = Encoding::kNone;
  BloomType bloom = BloomType::kRow;
  int bloom_prefix_bytes = 0;  // For kRowPrefix.
  int block_bytes = 64 << 10;
  // Keeps values above the threshold in files of their own, which ordinary
  // compactions do not rewrite.
  bool mob = false;
  int64_t mob_threshold_bytes = 100 << 10;

  // Every setting but the name, in the form that Set reads.
  Attributes ToAttributes() const;
  // Ignores letter case. An unknown name or bad value is INVALID_ARGUMENT.
  absl::Status Set(absl::string_view attribute, absl::string_view value);
  absl::Status Validate() const;
  bool operator==(const FamilySchema&) const = default;
};

struct TableSchema {
  std::string name;  // "table" or "namespace:table".
  std::vector<FamilySchema> families;
  Durability durability = Durability::kDefault;
  int64_t flush_bytes = 128 << 20;  // A region flushes at this MemStore size.
  int64_t max_value_bytes = limits::kDefaultValueBytes;
  // A region splits when its files pass this size; while the table has fewer
  // regions than there are servers, at twice `flush_bytes` if that is less.
  int64_t split_bytes = int64_t{10} << 30;
  // Neighbours merge if together they are smaller than this, and than half of
  // `split_bytes`.
  int64_t merge_bytes = 0;
  // Copies of each region that can be read: the primary and its secondaries.
  int replicas = 1;

  // Null if there is none.
  const FamilySchema* FindFamily(absl::string_view family) const;

  // As in FamilySchema; these cover neither the name nor the families.
  Attributes ToAttributes() const;
  absl::Status Set(absl::string_view attribute, absl::string_view value);
  // Checks the names and the families too.
  absl::Status Validate() const;
  bool operator==(const TableSchema&) const = default;
};

}  // namespace stoa
