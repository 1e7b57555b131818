#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "fsstore/store/info.h"
#include "fsstore/store/names.h"

namespace stoa::fsstore {

// In a user's "/" while anything is shared with the user. It holds a folder for
// each owner, and these hold what is shared: "/Shared with me/ann/Reports".
inline constexpr char kSharedFolder[] = "Shared with me";

inline constexpr int kMaxPageItems = 10'000;
inline constexpr int64_t kMaxPropertyBytes = 64 << 10;  // Of one node, in all.

struct PageOptions {
  // Empty, or a page's `next`. In a folder, any name: it starts at or after it.
  std::string from;
  int limit = 1000;  // From 1 to kMaxPageItems.
};

struct ReadOptions {
  std::string version;  // A FileVersion::id; empty for the current content.
};

struct WriteOptions {
  bool must_be_new = false;  // Otherwise a file there gets a new version.
  // ABORTED unless there is a file with this etag.
  std::optional<std::string> if_etag;
  std::optional<absl::Time> modified;  // The default is now.
  std::optional<uint32_t> mode;        // The default is the file's, or 0644.
};

struct FolderOptions {
  bool parents = false;  // Makes missing parents, and accepts one that exists.
  uint32_t mode = 0755;
};

struct MoveOptions {
  // A file onto a file becomes a new version of that one, which keeps its id,
  // versions and shares. Anything else in the way goes to the trash first, in a
  // step of its own, as does a file that would expose a private source.
  bool overwrite = false;
  std::optional<std::string> if_etag;  // Of the source.
};

struct CopyOptions {
  bool overwrite = false;  // As in MoveOptions.
  bool shallow = false;    // Of a folder: without what it holds.
};

struct DeleteOptions {
  std::optional<std::string> if_etag;
};

struct FindOptions {
  int64_t max_matches = 1000;
  int64_t max_visited = 1'000'000;
};

// One content of one file, whatever is written meanwhile. For one thread at a
// time. It holds at most 10 MiB, and fetches nothing before the first Next.
class Download {
 public:
  virtual ~Download() = default;

  // With the size, time, checksum and etag of the version that is read.
  virtual const Info& info() const = 0;

  // From now on, Next yields these bytes instead of all. `length` is cut to
  // the file's end; an `offset` beyond that is OUT_OF_RANGE.
  virtual absl::Status SetRange(int64_t offset, int64_t length) = 0;

  // The next piece, checked against its checksum and valid until the next call;
  // empty at the end. NOT_FOUND if the content has been removed for good.
  virtual absl::StatusOr<absl::string_view> Next() = 0;
};

// A file on its way in. Nothing shows before Commit, and destroying it earlier
// changes nothing. For one thread at a time. It holds at most 30 MiB.
class Upload {
 public:
  virtual ~Upload() = default;

  // Pieces may have any size. After an error, every later call fails.
  virtual absl::Status Write(absl::string_view piece) = 0;
  // Checks the rights and the conditions again, and publishes in one step.
  virtual absl::StatusOr<Written> Commit() = 0;
};

// Everything below a folder: in name order, each folder before what it holds.
// Not a snapshot. It does not enter folders that the user may not read, nor
// kSharedFolder from above. For one thread at a time.
class Walk {
 public:
  virtual ~Walk() = default;

  // Nullopt at the end.
  virtual absl::StatusOr<std::optional<Found>> Next() = 0;
};

// FileStore, in file_store.h, hands these out.
//
// The store as one user sees it, with that user's rights enforced. "/" is the
// user's home, or for the administrator the root. A cheap, copyable handle,
// safe to call from many threads. Calls block. What they return may outlive it.
//
// Each change is atomic, also across crashes and among several servers. Errors
// name the path as the user knows it:
//   NOT_FOUND            the path, version or trash item is not there      404
//   FAILED_PRECONDITION  the target's folder is missing or is a file; a
//                        folder would go into itself; the wrong type       409
//   ALREADY_EXISTS       the target's name is taken                 405 or 412
//   ABORTED              `if_etag` does not hold                           412
//   PERMISSION_DENIED    by a mode or a share; or the folder is fixed      403
//   INVALID_ARGUMENT     a bad name or option, or past a limit             400
//   OUT_OF_RANGE         see Download::SetRange                            416
//   RESOURCE_EXHAUSTED   the database is full                              507
//   UNAVAILABLE          no database, or too many rivals; try again        503
//   DEADLINE_EXCEEDED    the outcome is unknown                            504
//   DATA_LOSS            what is stored is damaged                         500
class Files {
 public:
  class View;
  explicit Files(std::shared_ptr<const View> view);

  absl::StatusOr<Info> Stat(const Path& path) const;
  // In the order of the names' NFC bytes. The cost depends on the page alone.
  absl::StatusOr<PageOf<Info>> List(const Path& folder,
                                    const PageOptions& page = {}) const;
  // The path's folder must exist (FAILED_PRECONDITION); the path need not.
  absl::StatusOr<Location> Locate(const Path& path) const;

  absl::StatusOr<std::unique_ptr<Download>> StartDownload(
      const Path& file, const ReadOptions& options = {}) const;
  // Fails at once if Commit would fail now. A folder there is ALREADY_EXISTS.
  absl::StatusOr<std::unique_ptr<Upload>> StartUpload(
      const Path& file, const WriteOptions& options = {}) const;
  // The same for content that fits in memory.
  absl::StatusOr<std::string> Read(const Path& file,
                                   const ReadOptions& options = {}) const;
  absl::StatusOr<Written> Write(const Path& file, absl::string_view content,
                                const WriteOptions& options = {}) const;

  absl::StatusOr<Info> MakeFolder(const Path& folder,
                                  const FolderOptions& options = {}) const;
  // `to` is the new path in full. A move onto itself changes only the spelling.
  absl::StatusOr<Written> Move(const Path& from, const Path& to,
                               const MoveOptions& options = {}) const;
  // A copy has the content, mode, time and properties, but neither versions nor
  // shares. It appears whole. A copy onto itself is FAILED_PRECONDITION.
  absl::StatusOr<Written> Copy(const Path& from, const Path& to,
                               const CopyOptions& options = {}) const;

  // Moves a file or a whole folder to the trash of the home that it lies in.
  absl::Status Delete(const Path& path,
                      const DeleteOptions& options = {}) const;
  // Newest first. The administrator sees every trash, home by home.
  absl::StatusOr<PageOf<TrashItem>> ListTrash(
      const PageOptions& page = {}) const;
  // Returns where it went: into its folder, wherever that is now, or else into
  // the home; and as "name (restored).txt" if its name is taken.
  absl::StatusOr<Path> Restore(absl::string_view trash_id) const;
  // These two remove for good.
  absl::Status Purge(absl::string_view trash_id) const;
  absl::Status EmptyTrash() const;

  // Newest first, so the current one leads. An empty content is not kept.
  absl::StatusOr<std::vector<FileVersion>> ListVersions(const Path& file) const;
  // Makes an earlier content the current one, which is kept as a version.
  absl::StatusOr<Info> RestoreVersion(const Path& file,
                                      absl::string_view version) const;

  // Shares a file or folder of the user's own home, or changes the access.
  // NOT_FOUND if there is no such account.
  absl::Status ShareWith(const Path& path, absl::string_view user,
                         ShareAccess access) const;
  absl::Status Unshare(const Path& path, absl::string_view user) const;
  // Of this very file or folder, sorted by user. Needs Allowed::share.
  absl::StatusOr<std::vector<Share>> ListShares(const Path& path) const;

  // Up to 0777. The owner's bits hold for every user. Without the group's read
  // bit it is private: a share of a folder above does not reach it.
  absl::Status SetMode(const Path& path, uint32_t mode) const;
  absl::Status SetModified(const Path& path, absl::Time modified) const;
  // Makes all of the changes or none; nullopt removes a property, if it is
  // there. Past kMaxPropertyBytes it is RESOURCE_EXHAUSTED.
  absl::Status ChangeProperties(
      const Path& path,
      const std::map<std::string, std::optional<std::string>>& changes) const;

  absl::StatusOr<std::unique_ptr<Walk>> StartWalk(const Path& folder) const;
  absl::StatusOr<Usage> Measure(const Path& path) const;
  // Names below `folder` that hold `pattern`, whatever the letter case. One
  // with * or ? must match the whole name.
  absl::StatusOr<Matches> Find(const Path& folder, absl::string_view pattern,
                               const FindOptions& options = {}) const;

 private:
  std::shared_ptr<const View> view_;
};

}  // namespace stoa::fsstore
