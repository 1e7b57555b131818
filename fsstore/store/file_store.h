#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "fsstore/store/files.h"
#include "fsstore/store/info.h"
#include "stoa/database.h"

namespace stoa::fsstore {

// The one family of FileStore::locks().
inline constexpr char kLockFamily[] = "lock";

// What can be restored. The database holds it, so every program keeps the same.
struct Retention {
  absl::Duration keep_trash = absl::Hours(30 * 24);
  absl::Duration keep_versions = absl::Hours(30 * 24);  // Once replaced.
  int max_versions = 100;                               // Earlier ones, a file.
};

// No promise of the store rests on a time or on the clock: a wrong one makes
// things expire early or late, or a slow change fail.
struct StoreOptions {
  // Whether Open makes the tables if they are missing, or is NOT_FOUND.
  bool create = true;
  // Open stores those that are set, as the Retention from then on.
  std::optional<absl::Duration> keep_trash;
  std::optional<absl::Duration> keep_versions;
  std::optional<int> max_versions;
  // How many Uploads of more than 256 KiB may run at once; 0 for any number. A
  // further one waits for its turn, and after `upload_wait` is UNAVAILABLE.
  int max_large_uploads = 0;
  absl::Duration upload_wait = absl::Seconds(20);
  // Upkeep gives up an upload or a copy that has not moved for this long.
  absl::Duration abandon_after = absl::Hours(1);
  // How long a change waits for a move in its way before it undoes that.
  absl::Duration patience = absl::Milliseconds(250);
  // Larger files are kept in chunks. At most the default.
  int64_t inline_bytes = 10 << 20;
  int64_t chunk_bytes = 1 << 20;
  std::function<absl::Time()> now = absl::Now;
};

struct UpkeepOptions {
  // Compacts even if little has been freed since the last time.
  bool always_compact = false;
  // Once true, the call soon ends as CANCELLED.
  std::function<bool()> should_stop = [] { return false; };
  bool expire = true;  // Whether it applies the Retention.
};

struct CheckOptions {
  bool content = true;  // Also reads every byte and checks its checksum.
};

// A tree of files and folders in a database, which any number of programs may
// share. A cheap, copyable handle, safe to call from many threads.
class FileStore {
 public:
  class Impl;

  static absl::StatusOr<FileStore> Open(const Database& database,
                                        StoreOptions options = {});

  // For a user whose login the caller has checked. Makes the home folder,
  // "/home/NAME", on first use, and after that asks the database nothing.
  absl::StatusOr<Files> As(absl::string_view user) const;
  // The whole tree, with every right. What it makes in a home belongs to that
  // home's user, and anything else to `name`.
  Files AsAdministrator(std::string name = "root") const;

  // Removes what has expired, settles what crashes left half done, reclaims
  // broken uploads, and has the database give the space back. It reads every
  // node, so once an hour is plenty. Several servers may run it at once.
  absl::StatusOr<UpkeepReport> Upkeep(const UpkeepOptions& options = {}) const;

  // Changes nothing, and is right while others change the store.
  absl::StatusOr<CheckReport> Check(const CheckOptions& options = {}) const;

  absl::StatusOr<Retention> LoadRetention() const;

  // Where servers keep their WebDAV locks. The store never looks into it.
  const Table& locks() const;

 private:
  explicit FileStore(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

}  // namespace stoa::fsstore
