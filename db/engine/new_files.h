#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/engine/context.h"
#include "db/engine/file_name.h"
#include "db/engine/hfile/hfile_writer.h"
#include "db/engine/manifest.h"

namespace stoa {

// Numbers the files that one owner of a region writes. Thread-safe.
class FileNumbers {
 public:
  uint64_t Take() ABSL_LOCKS_EXCLUDED(mu_);
  void Return(const FileName& name, bool removed) ABSL_LOCKS_EXCLUDED(mu_);
  // The files returned since the last call that may be on disk.
  std::set<FileName> TakeLeftFiles() ABSL_LOCKS_EXCLUDED(mu_);

  // Sets `writing` and `next_file`.
  void Describe(Manifest& manifest) const ABSL_LOCKS_EXCLUDED(mu_);

 private:
  mutable Mutex mu_;
  uint64_t next_ ABSL_GUARDED_BY(mu_) = 1;
  std::set<uint64_t> taken_ ABSL_GUARDED_BY(mu_);
  std::set<FileName> left_ ABSL_GUARDED_BY(mu_);
};

// The files that one flush or compaction writes. The master spares them for as
// long as this exists. Several threads may start files at once.
class NewFiles {
 public:
  NewFiles(const EngineContext& context, const RegionIdentity& identity,
           FileNumbers& numbers)
      : context_(context), identity_(identity), numbers_(numbers) {}
  // Removes the files unless Seal has succeeded. Nothing can refer to them
  // before that, and on a full disk the master could not be told to do it.
  ~NewFiles();
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;

  struct Started {
    FileName name;
    std::unique_ptr<HFileWriter> writer;
  };
  // Fills in the options that come from the tuning and the clock.
  absl::StatusOr<Started> Start(HFileOptions options, bool mob);

  // Makes the names of the finished files durable, so that they may be
  // committed.
  absl::Status Seal() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  absl::StatusOr<FileName> NextName(bool mob) ABSL_LOCKS_EXCLUDED(mu_);

  const EngineContext& context_;
  const RegionIdentity& identity_;
  FileNumbers& numbers_;
  Mutex mu_;
  std::vector<FileName> names_ ABSL_GUARDED_BY(mu_);
  bool sealed_ = false;
};

}  // namespace stoa
