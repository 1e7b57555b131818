#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "fsstore/store/file_store.h"
#include "fsstore/store/files.h"
#include "fsstore/store/rights.h"
#include "fsstore/store/tree.h"
#include "fsstore/store/turns.h"
#include "stoa/status.h"

namespace stoa::fsstore {

class FileStore::Impl {
 public:
  Impl(Database database, Table nodes, apps::data::Blobs blobs, Table locks,
       StoreOptions options)
      : database(std::move(database)),
        tree(std::move(nodes), std::move(blobs), std::move(options)),
        locks(std::move(locks)),
        large_uploads(tree.options().max_large_uploads) {}

  // Makes it if it is missing. `user` is a canonical name.
  absl::StatusOr<internal::Guid> Home(const std::string& user) const;

  const Database database;
  const internal::Tree tree;
  const Table locks;
  mutable internal::Turns large_uploads;

 private:
  absl::StatusOr<internal::Node> FixFolder(const internal::Guid& parent,
                                           const std::string& name,
                                           const std::string& owner) const;

  mutable absl::Mutex mu_;
  mutable absl::flat_hash_map<std::string, internal::Guid> homes_
      ABSL_GUARDED_BY(mu_);
};

namespace internal {

// A path at which something is to be put.
struct Target {
  Reached folder;  // For "/", one in which nothing is allowed.
  std::optional<Reached> existing;
};

// Errors about a path.
absl::Status Refusal(absl::StatusCode code, const Path& path,
                     absl::string_view reason);
absl::Status Taken(const Path& path, const Node& by);
// PERMISSION_DENIED unless `right` is among those of `reached`.
absl::Status Require(const Reached& reached, bool Allowed::*right,
                     const Path& path);
// The same for adding the last name of `path` to the target's folder.
absl::Status RequireRoom(const Target& target, const Path& path);
absl::Status RequireType(const Reached& reached, NodeType type,
                         const Path& path);
absl::Status RequireEtag(const Reached& reached,
                         const std::optional<std::string>& etag,
                         const Path& path);
absl::Status CheckMode(uint32_t mode);
absl::Status CheckPage(const PageOptions& page);

// The first of `name`, "name (restored)", "name (restored 2)" and so on that
// `folder` lacks.
absl::StatusOr<std::string> FreeName(const Tree& tree, const Node& folder,
                                     const std::string& name,
                                     absl::string_view remark);

}  // namespace internal

// Leads one user's paths to nodes, and works out the user's rights on the way.
// Thread-safe.
class Files::View {
 public:
  using Node = internal::Node;
  using Reached = internal::Reached;
  using Target = internal::Target;

  View(std::shared_ptr<const FileStore::Impl> store, internal::Actor actor,
       internal::Guid start)
      : store_(std::move(store)), actor_(std::move(actor)), start_(start) {}

  const FileStore::Impl& store() const { return *store_; }
  const internal::Tree& tree() const { return store_->tree; }
  const internal::Actor& actor() const { return actor_; }
  absl::Time now() const { return tree().options().now(); }

  absl::StatusOr<Reached> Reach(const Path& path) const;
  // The same, and Require.
  absl::StatusOr<Reached> Reach(const Path& path, bool Allowed::*right) const;
  absl::StatusOr<Target> Aim(const Path& path) const;
  // What Tree::Ancestry gave, whichever way the user may get there.
  Reached ReachByAncestry(std::vector<Node> ancestry) const;
  // A folder's own children; none for kSharedFolder in a home.
  absl::StatusOr<PageOf<Reached>> Children(const Reached& folder,
                                           const PageOptions& page) const;
  // kSharedFolder, if anything is shared with the user.
  absl::StatusOr<std::optional<Reached>> SharedFolder() const;

  // Applies `edit` to the node at `path`, again if others get in between.
  absl::StatusOr<Reached> Edit(
      const Path& path, bool Allowed::*right,
      absl::FunctionRef<absl::Status(Node&)> edit) const;
  // A node for the user to put into `folder`.
  Node NewNode(const Reached& folder, NodeType type, uint32_t mode) const;
  // Where the node is leaving from now.
  internal::Origin Departure(const Node& node) const;
  absl::Status MoveToTrash(const Reached& reached) const;

  // Editors' saves: saving.cc.

  // Call it before `node` is renamed to `name` in `folder`, and go on with the
  // folder that it returns. It notes there if a private file is set aside.
  absl::StatusOr<Node> NoteIfSetAside(const Node& folder, const Node& node,
                                      absl::string_view name) const;
  // `mode`, made private if the user has just set a private file of this name
  // aside.
  uint32_t InheritPrivacy(const Node& folder, absl::string_view name,
                          uint32_t mode) const;
  // Some editors save by renaming the file, putting a new one in its place and
  // deleting the first. If `aside` is such a first, returns the new one.
  absl::StatusOr<std::optional<Node>> FindSuccessor(const Reached& aside) const;

  // For `node` in the target's folder.
  Written Wrote(const Target& target, Node node) const;

 private:
  // What "/" and each longer beginning of the path lead to, as far as they do.
  absl::StatusOr<std::vector<Reached>> Trail(const Path& path) const;
  absl::Status ExtendTrail(const Path& path, std::vector<Node> nodes,
                           std::vector<Reached>& trail) const;

  // The way to what others share: shared.cc.
  absl::StatusOr<std::vector<Reached>> SharedTrail(const Path& path) const;
  absl::StatusOr<PageOf<Reached>> SharedChildren(const Reached& folder,
                                                 const PageOptions& page) const;
  absl::StatusOr<PageOf<Reached>> Shared(KeyRange keys, int limit) const;
  absl::StatusOr<std::optional<Reached>> FollowShortcut(
      const std::string& key, const internal::Shortcut& shortcut) const;

  const std::shared_ptr<const FileStore::Impl> store_;
  const internal::Actor actor_;
  const internal::Guid start_;  // What "/" stands for.
};

}  // namespace stoa::fsstore
