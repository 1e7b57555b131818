#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/file_name.h"

namespace stoa {

// A MOB file that a store file refers to.
struct MobUse {
  FileName name;
  int64_t file_bytes = 0;
  int64_t value_bytes = 0;  // Of all its values.
  int64_t used_bytes = 0;   // Of those that the store file refers to.
};

struct StoreFileEntry {
  FileName name;
  std::string family;
  uint64_t family_since = 0;  // See RegionSchema.
  int64_t bytes = 0;
  int64_t created_ms = 0;
  bool has_version_markers = false;
  // Written by a compaction of every file that its store had.
  bool major = false;
  std::vector<MobUse> mob;
};

// All that is durable about a region's data, apart from the log.
struct Manifest {
  // The files hold every write up to this one.
  Sequence flushed = 0;
  Timestamp last_stamp = 0;
  std::vector<StoreFileEntry> files;  // Newest first within a family.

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
