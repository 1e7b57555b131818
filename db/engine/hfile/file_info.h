#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "stoa/bytes.h"
#include "stoa/cell.h"

namespace stoa::hfile {

// The names of entries. Those that start with "stoa." are unknown to HBase.
namespace info {
inline constexpr char kAverageKeyBytes[] = "hfile.AVG_KEY_LEN";
inline constexpr char kAverageValueBytes[] = "hfile.AVG_VALUE_LEN";
inline constexpr char kCreateTime[] = "hfile.CREATE_TIME_TS";
inline constexpr char kLastKey[] = "hfile.LASTKEY";
inline constexpr char kMaxTagsBytes[] = "hfile.MAX_TAGS_LEN";
inline constexpr char kTagsCompressed[] = "hfile.TAGS_COMPRESSED";
inline constexpr char kBloomPrefixBytes[] = "BLOOM_FILTER_PARAM";
inline constexpr char kBloomType[] = "BLOOM_FILTER_TYPE";
inline constexpr char kEarliestPut[] = "EARLIEST_PUT_TS";
inline constexpr char kEncoding[] = "DATA_BLOCK_ENCODING";
inline constexpr char kFamilyMarkers[] = "DELETE_FAMILY_COUNT";
inline constexpr char kHasSequences[] = "KEY_VALUE_VERSION";
inline constexpr char kLastBloomKey[] = "LAST_BLOOM_KEY";
inline constexpr char kMajorCompaction[] = "MAJOR_COMPACTION_KEY";
inline constexpr char kMaxCellSequence[] = "MAX_MEMSTORE_TS_KEY";
inline constexpr char kMaxFileSequence[] = "MAX_SEQ_ID_KEY";
inline constexpr char kTimeRange[] = "TIMERANGE";
inline constexpr char kMarkers[] = "stoa.MARKER_COUNT";
inline constexpr char kMinTimestamp[] = "stoa.MIN_TIMESTAMP";
}  // namespace info

// Both ends are inclusive.
struct TimestampSpan {
  Timestamp min = 0;
  Timestamp max = kLatest;
};

// The named values of the file-info block.
class FileInfo {
 public:
  // Returns nullopt if `payload` is malformed.
  static std::optional<FileInfo> Decode(absl::string_view payload);
  std::string Encode() const;

  void Set(absl::string_view name, absl::string_view value);
  std::optional<absl::string_view> Get(absl::string_view name) const;
  // Takes the entries of `other` whose names are not set here.
  void AddMissing(FileInfo other) { entries_.merge(other.entries_); }

  template <std::integral T>
  void SetNumber(absl::string_view name, std::type_identity_t<T> value) {
    std::string bytes;
    AppendBigEndian<T>(value, bytes);
    Set(name, bytes);
  }
  // An entry of another size counts as missing.
  template <std::integral T>
  std::optional<T> GetNumber(absl::string_view name) const {
    const std::optional<absl::string_view> bytes = Get(name);
    if (!bytes || bytes->size() != sizeof(T)) return std::nullopt;
    return LoadBigEndian<T>(bytes->data());
  }

  void SetTimestamps(TimestampSpan span);
  // All of time, if the file does not say.
  TimestampSpan GetTimestamps() const;

 private:
  std::map<std::string, std::string, std::less<>> entries_;
};

}  // namespace stoa::hfile
