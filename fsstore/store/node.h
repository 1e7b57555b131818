#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "apps/data/blobs.h"
#include "apps/data/guid.h"
#include "fsstore/store/info.h"

// What the rows of the store hold. docs/fsstore-internals.md has the protocols.
namespace stoa::fsstore::internal {

using apps::data::Blob;
using apps::data::Guid;

// A random number that tells one event from every other.
using Token = uint64_t;
Token NewToken();
std::string ToHex(Token token);

// The two folders that lie in none. The trash holds what was deleted, by home.
Guid RootId();
Guid TrashId();

// Where a node lies. This, not the folder's entry, is the truth.
struct Place {
  // The name in the form that the folder's entry has it.
  std::string key() const;
  bool operator==(const Place&) const = default;

  Guid folder;
  std::string name;
  Token token = 0;  // New with each move.
};

// A column of a folder's row. It reserves a name, and counts only while its
// node's Place has the same token.
struct Entry {
  bool operator==(const Entry&) const = default;

  Guid id;
  Token token = 0;
  NodeType type = NodeType::kFolder;
  bool tentative = false;  // Made by a move that has not been finished.
};

// One immutable content of a file: a cell of the node's own row, or a blob.
struct Content {
  // Whether the two are the same stored bytes.
  bool SharesStorageWith(const Content& other) const {
    return cell == other.cell && blob == other.blob;
  }
  bool operator==(const Content&) const = default;

  Token etag = 0;
  int64_t size = 0;
  uint32_t crc32 = 0;
  std::string author;
  Token cell = 0;  // 0 for a blob, and for an empty file.
  std::optional<Blob> blob;
};

struct EarlierContent {
  bool operator==(const EarlierContent&) const = default;

  Content content;
  absl::Time modified;
  absl::Time replaced;
};

// It counts only while the node lies in the home of the user who gave it.
struct Grant {
  bool operator==(const Grant&) const = default;

  std::string user;
  std::string home;
  ShareAccess access = ShareAccess::kRead;
  std::string label;  // Its name for `user`.
  Token token = 0;    // That of the Shortcut.
};

// A column of a home's row that leads to what another user has shared. It
// counts only while the node has a Grant to match.
struct Shortcut {
  Guid id;
  Token token = 0;
};

// The last move of a node, which for one in the trash is its deletion.
struct Origin {
  bool operator==(const Origin&) const = default;

  Guid folder;
  std::string name;
  std::string location;  // Only in the trash: Location::path.
  absl::Time time;
  std::string user;
};

// A change to several rows that has begun. A node is in at most one, and no
// other change is made to it before that one is settled.
struct Pending {
  enum class Step : uint8_t {
    kMoving,   // To `place`; not committed.
    kMoved,    // From `place`; committed.
    kMerging,  // Into `other`; committed if that is kMerged with this node.
    kMerged,   // With `other`; committed. If it took that one's place, `place`
               // is the one it left.
    kPurging,  // It is gone for good, and what it holds is being removed.
    kLast = kPurging,
  };

  bool operator==(const Pending&) const = default;

  Step step = Step::kMoving;
  std::optional<Place> place;
  Guid other;
  int64_t other_revision = 0;  // kMerging commits only on this revision.
};

// A file or folder, short of the bytes and the entries in it.
struct Node {
  bool is_folder() const { return type == NodeType::kFolder; }
  bool is_private() const { return (mode & 040) == 0; }
  bool is_top() const { return id == RootId() || id == TrashId(); }
  bool Is(Pending::Step step) const { return pending && pending->step == step; }
  // The entry that leads to it once nothing is pending.
  Entry entry() const { return EntryAt(place); }
  Entry EntryAt(const Place& where) const { return {id, where.token, type}; }
  // The current one first. None for a folder.
  std::vector<Content> Contents() const;
  bool RefersTo(const Guid& blob) const;

  Guid id;
  // Rises with each change but those to a folder's entries. Every change, those
  // included, is conditional on it, so raising it stops any that is on its way.
  int64_t revision = 0;
  NodeType type = NodeType::kFolder;
  Place place;
  std::string owner;
  uint32_t mode = 0;
  absl::Time created;
  absl::Time modified;
  std::optional<Content> content;
  std::vector<EarlierContent> versions;  // Newest first.
  std::vector<Grant> grants;             // By user.
  Properties properties;
  std::optional<Origin> origin;
  // Of a folder: private files that lately got a temporary name. Oldest first.
  std::vector<Origin> set_aside;
  std::optional<Pending> pending;
  // Set while it may still lack its entry: when its creator was last at work.
  std::optional<absl::Time> unlinked;
  bool fixed = false;  // The tops, /home and the homes never move.
};

}  // namespace stoa::fsstore::internal
