#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/sink/progress.h"
#include "apps/sink/store.h"

namespace stoa::apps::sink {

inline constexpr char kFileKeyPrefix[] = "file/";
inline constexpr char kKafkaKeyPrefix[] = "kafka/";

// Why a partition is stopped. The numbers are stored.
enum class Stop : uint8_t {
  kNone = 0,
  kLost = 1,        // Offsets were removed before they were read.
  kShorter = 2,     // It ends before what was read from it.
  kReplaced = 3,    // It holds other records than it did.
  kUnreadable = 4,  // It has a batch that cannot be unpacked.
};

// How far a source has been read, and how to recognize it. The marks in the
// rows make a replay harmless; this says where a replay starts, and that it
// replays the same records. `next` and `totals` move in one write, after the
// rows, which keeps the totals exact.
struct Checkpoint : SourceProgress {
  // The source's column among a row's marks.
  std::string MarkName() const;
  bool stored() const { return revision != 0; }

  std::string key;
  int64_t revision = 0;  // Changes with each save.
  // Rises when positions start over, as in a topic that was created again.
  int64_t generation = 0;
  // A partition's: the fingerprint of the record at offset `anchor`.
  // A file's: that of all records before `anchor`, which is above every mark.
  int64_t anchor = 0;
  uint64_t fingerprint = 0;
  std::string options;  // Those with which its records have counted.
  std::string opening;  // A file's first records' fingerprints, 8 bytes each.
  uint64_t sum = 0;     // As a file's `fingerprint`, but the same in any order.
  Stop stop = Stop::kNone;
  bool go_on = false;  // The user has answered `stop`.
};

absl::StatusOr<std::vector<Checkpoint>> ListCheckpoints(const Store& store,
                                                        std::string key_prefix,
                                                        CallOptions call = {});
// For a key that has none, one that is not stored().
absl::StatusOr<std::vector<Checkpoint>> LoadCheckpoints(
    const Store& store, const std::vector<std::string>& keys,
    CallOptions call = {});

// Gives each a new revision. One result for each: ABORTED if another program
// has saved it since it was loaded.
std::vector<absl::Status> SaveCheckpoints(
    const Store& store, const std::vector<Checkpoint*>& checkpoints,
    CallOptions call = {});
absl::Status SaveCheckpoint(const Store& store, Checkpoint& checkpoint);

}  // namespace stoa::apps::sink
