#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/file_name.h"
#include "stoa/query.h"

namespace stoa {

// A MOB file that a store file refers to.
struct MobUse {
  FileName name;
  int64_t file_bytes = 0;
  int64_t value_bytes = 0;  // Of all its values.
  // Of those that the store file refers to, in all of its rows. It only guides
  // compaction: a MOB file stays for as long as any entry lists it.
  int64_t used_bytes = 0;
};

// A store file, or the part of one that a split has left to a region. A merge
// can bring two parts of one file together, so a name is not a key.
struct StoreFileEntry {
  FileName name;
  std::string family;
  uint64_t family_since = 0;  // See RegionSchema.
  int64_t bytes = 0;
  int64_t created_ms = 0;
  bool has_version_markers = false;
  // Written by a compaction of every file that its store had.
  bool major = false;
  // The rows that count lie in this range. If `clipped`, the file may have
  // others too, which belong to another entry or are out of date.
  KeyRange rows;
  bool clipped = false;
  std::vector<MobUse> mob;
};

// All that is durable about a region's data, apart from the log.
struct Manifest {
  // The files hold every write up to this one.
  Sequence flushed = 0;
  Timestamp last_stamp = 0;
  // Of two files of a family that share a row, the newer comes first.
  std::vector<StoreFileEntry> files;

  // The rest tells the master which other files to spare, while the owner that
  // has this epoch lasts.
  uint64_t epoch = 0;
  std::vector<StoreFileEntry> retired;  // Replaced, but still being read.
  std::vector<uint64_t> writing;        // File numbers in use.
  uint64_t next_file = 1;               // Any from this one on may be, too.

  std::string Encode() const;
  // No bytes are the manifest of a new region.
  static absl::StatusOr<Manifest> Decode(absl::string_view bytes);
};

// Where a region's manifest is kept.
class ManifestSink {
 public:
  // Durably replaces the manifest, provided that the region still has this
  // owner. After an error the new one may yet appear, but never after a later
  // commit has.
  virtual absl::Status Commit(const Manifest& manifest) = 0;

 protected:
  ~ManifestSink() = default;
};

}  // namespace stoa
