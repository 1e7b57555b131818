#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/context.h"
#include "db/engine/new_files.h"
#include "db/engine/region_view.h"

namespace stoa {

// Writes one store file, and a MOB file for the large values among its cells.
// For one thread.
class StoreFileBuilder {
 public:
  struct Options {
    HFileOptions file;
    std::string table;
    uint64_t family_since = 0;
    bool major = false;
    // The MOB files that the cells may refer to, and those of them whose values
    // are to be copied.
    std::vector<MobUse> mob_files;
    std::set<FileName> mob_files_to_empty;
  };

  StoreFileBuilder(const EngineContext& context, NewFiles& files,
                   Options options);

  // Cells come in Cursor's order.
  absl::Status Add(Cell cell, Sequence sequence);

  // Of the cells so far, with the values that were copied.
  int64_t added_bytes() const { return added_bytes_; }

  // Completes and opens the file. Null if it would have had no cells.
  absl::StatusOr<std::shared_ptr<const StoreFile>> Finish();

 private:
  absl::Status AddReference(Cell reference, Sequence sequence);
  absl::Status AddValue(Cell cell, Sequence sequence);
  absl::Status AddToStoreFile(Cell cell, Sequence sequence);
  absl::StatusOr<Cell> MoveToMobFile(Cell cell);

  const EngineContext& context_;
  NewFiles& files_;
  const Options options_;
  NewFiles::Started store_file_;
  NewFiles::Started mob_file_;
  std::map<FileName, MobUse> mob_uses_;
  std::string last_mob_key_;
  std::string reference_;
  bool has_version_markers_ = false;
  int64_t added_bytes_ = 0;
};

}  // namespace stoa
