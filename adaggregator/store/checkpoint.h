#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

// How far a source (a file or a topic partition) has been counted, and how to
// recognize it. The marks in the counters' rows make a replay harmless; this
// says where a replay starts, and that it replays the same events.
struct Checkpoint {
  // The source's column among a row's marks.
  std::string MarkName() const;
  bool stored() const { return revision > 0; }

  std::string key;
  int64_t revision = 0;  // Times saved.
  // Rises when positions start over, as in a topic that was created again.
  int64_t generation = 0;
  int64_t next = 0;  // Every position below this is counted.
  // A partition's: the fingerprint of the record at offset `anchor`.
  // A file's: that of all records before `anchor`, which is above every mark.
  int64_t anchor = 0;
  uint64_t fingerprint = 0;
  int64_t lost = 0;  // Positions that were gone before they could be read.

  std::string name;     // For people.
  std::string mapping;  // A file's Mapping::ToString().
  std::string opening;  // A file's first records' fingerprints, 8 bytes each.
};

// One that is not stored() if there is none.
absl::StatusOr<Checkpoint> LoadCheckpoint(const Tables& tables,
                                          const std::string& key);

absl::StatusOr<std::vector<Checkpoint>> ListCheckpoints(const Tables& tables,
                                                        std::string key_prefix);

// Advances its revision. ABORTED if another program has saved it meanwhile.
absl::Status SaveCheckpoint(const Tables& tables, Checkpoint& checkpoint);

inline constexpr char kFileKeyPrefix[] = "file/";
inline constexpr char kKafkaKeyPrefix[] = "kafka/";

}  // namespace stoa::ads
