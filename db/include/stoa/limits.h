#pragma once

#include <cstdint>

#include "absl/time/time.h"

// A request past any of these is refused with INVALID_ARGUMENT.
namespace stoa::limits {

inline constexpr int64_t kRowKeyBytes = 32767;
inline constexpr int64_t kQualifierBytes = 32767;
// Of a namespace, a table within it, or a family.
inline constexpr int64_t kNameBytes = 127;
// A table's TableSchema::max_value_bytes: its default and its ceiling.
inline constexpr int64_t kDefaultValueBytes = 10 << 20;
inline constexpr int64_t kValueBytes = 60 << 20;
// One mutation, with its conditions.
inline constexpr int64_t kRequestBytes = 64 << 20;
// One row read whole. Wider rows are scanned in pieces.
inline constexpr int64_t kRowBytes = 256 << 20;
inline constexpr int kFamiliesPerTable = 256;
inline constexpr int kReplicas = 8;
inline constexpr int kSplitKeys = 100'000;
// One filter: its levels, the filters in it, the Regex and Substring
// comparators among them, and its text.
inline constexpr int kFilterDepth = 32;
inline constexpr int kFilterParts = 10'000;
inline constexpr int kFilterSearches = 256;
inline constexpr int64_t kFilterBytes = 16 << 20;
// One Regex or Substring.
inline constexpr int64_t kPatternBytes = 16 << 10;
// The longest CallOptions::timeout of a write. Servers remember the answer to
// a write for three times as long, so no retry outlives its record.
inline constexpr absl::Duration kWriteTimeout = absl::Minutes(10);

}  // namespace stoa::limits
