#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "fsstore/store/names.h"

// What the file store tells its callers.
namespace stoa::fsstore {

enum class NodeType : uint8_t { kFile, kFolder };

// Text that clients attach to a file or folder: WebDAV's dead properties. The
// store does not look into names or values.
using Properties = std::map<std::string, std::string>;

// What the user who asked may do with a file or folder.
struct Allowed {
  bool read = false;    // Its content and versions, or its listing.
  bool write = false;   // Replace its content, or add to the folder.
  bool remove = false;  // Rename, move or delete it.
  bool change_mode = false;
  bool share = false;
};

struct Info {
  std::string name;  // As first spelled; empty for "/".
  NodeType type = NodeType::kFolder;
  std::string id;  // Its GUID. Empty for kSharedFolder and the owners in it.
  std::string owner;
  uint32_t mode = 0;
  absl::Time created;
  absl::Time modified;  // Of a folder: when a name last came or went.
  int64_t size = 0;     // Of a file's content.
  uint32_t crc32 = 0;   // Of a file's content, as gzip and zip compute it.
  // Letters and digits, without quotes. A file's is new with each write and
  // never comes back. A folder's follows `modified`.
  std::string etag;
  int earlier_versions = 0;
  bool shared = false;  // The user has shared this very file or folder.
  Allowed may;
  Properties properties;

  bool is_folder() const { return type == NodeType::kFolder; }
};

// Part of a list that may be long. Only `next` tells whether more follows: a
// page may be short, or even empty, before the end.
template <typename Item>
struct PageOf {
  std::vector<Item> items;
  std::optional<std::string> next;  // PageOptions::from for the next page.
};

struct Written {
  Info info;
  bool replaced = false;  // Something had the name before.
};

// A file or folder below the one where a walk or a search began.
struct Found {
  Path path;  // In full, so that it can be given to any call.
  Info info;
};

struct Matches {
  std::vector<Found> items;
  bool complete = true;  // False if a limit ended the search.
};

// Of what the user may see, the folder itself included.
struct Usage {
  int64_t files = 0;
  int64_t folders = 0;
  int64_t bytes = 0;
  int64_t version_bytes = 0;  // Of earlier versions; not part of `bytes`.
};

// One content that a file has or had.
struct FileVersion {
  std::string id;  // The file's etag at the time.
  int64_t size = 0;
  absl::Time modified;
  std::string author;
  bool current = false;
  absl::Time expires = absl::InfiniteFuture();
};

struct TrashItem {
  std::string id;  // Printable ASCII.
  Path path;       // Where it lay when it was deleted.
  NodeType type = NodeType::kFile;
  int64_t size = 0;
  absl::Time deleted;
  std::string deleted_by;
  absl::Time expires;
};

enum class ShareAccess : uint8_t { kRead, kWrite };

struct Share {
  std::string user;
  ShareAccess access = ShareAccess::kRead;

  bool operator==(const Share&) const = default;
};

// Where a path leads, the same for every user and every spelling. It may name
// folders that the user cannot see, so it is for comparing, not for showing.
struct Location {
  std::string home;  // The user in whose home it lies; empty if in none.
  std::string path;  // From the store's root, in NFC, such as "/home/ann/a".
};

struct UpkeepReport {
  int64_t expired_trash_items = 0;
  int64_t expired_versions = 0;
  int64_t settled_changes = 0;  // Left half done, and now finished or undone.
  int64_t reclaimed_uploads = 0;
  bool compacted = false;
};

struct CheckReport {
  int64_t files = 0;  // These three include the trash.
  int64_t folders = 0;
  int64_t bytes = 0;
  // Changes and uploads that are under way or were cut short. They do no harm.
  int64_t unfinished = 0;
  std::vector<std::string> problems;  // One sentence each.
};

}  // namespace stoa::fsstore
