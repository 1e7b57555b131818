#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/types/span.h"
#include "apps/data/blobs.h"
#include "fsstore/store/file_store.h"
#include "fsstore/store/node.h"
#include "stoa/table.h"

namespace stoa::fsstore::internal {

inline constexpr int kPageEntries = 1000;

using KeyedEntry = std::pair<std::string, Entry>;

// The bytes of a content that lies in a cell.
struct InlineBytes {
  absl::string_view bytes;  // Points into `row`.
  Row row;
};

// For the creator of a staged node that upkeep has purged.
absl::Status GivenUp();

// The nodes, and the protocols that keep them a tree through crashes and races.
// It knows neither paths nor users. Thread-safe.
//
// A change takes the nodes as the caller last read them. If one has changed
// since, it clears what it can out of the way and returns a Conflict, for the
// caller to read again and Retry.
class Tree {
 public:
  Tree(Table table, apps::data::Blobs blobs, StoreOptions options)
      : table_(std::move(table)),
        blobs_(std::move(blobs)),
        options_(std::move(options)) {}

  const Table& table() const { return table_; }
  const apps::data::Blobs& blobs() const { return blobs_; }
  const StoreOptions& options() const { return options_; }

  // What is kept: retention.cc.

  absl::StatusOr<Retention> LoadRetention() const;
  // Stores what the options set of it.
  absl::Status StoreRetention() const;

  // Reading: tree.cc.

  // The row as it is, whatever is pending.
  absl::StatusOr<std::optional<Node>> Load(const Guid& id) const;
  absl::StatusOr<std::optional<Node>> Load(const Entry& entry) const;
  absl::StatusOr<std::optional<Entry>> LoadEntry(const Guid& folder,
                                                 absl::string_view key) const;
  absl::StatusOr<PageOf<KeyedEntry>> LoadEntries(const Guid& folder,
                                                 const KeyRange& keys,
                                                 int limit) const;
  // Visits all of a folder, until `visit` fails.
  absl::Status ForEachEntryPage(
      const Guid& folder,
      absl::FunctionRef<absl::Status(const std::vector<KeyedEntry>&)> visit)
      const;
  // One result for each entry, in a round trip for each type.
  std::vector<absl::StatusOr<std::optional<Node>>> LoadAll(
      absl::Span<const KeyedEntry> entries) const;
  // NOT_FOUND if the node no longer has this content.
  absl::StatusOr<InlineBytes> LoadBytes(const Guid& id,
                                        const Content& content) const;

  // What lies under this name now.
  absl::StatusOr<std::optional<Node>> Child(const Guid& folder,
                                            absl::string_view key) const;
  absl::StatusOr<PageOf<Node>> Children(const Guid& folder,
                                        const KeyRange& keys, int limit) const;
  // `start`, and the nodes that `names` lead through as far as they exist. One
  // round trip for a path that was followed before.
  absl::StatusOr<std::vector<Node>> Follow(
      const Guid& start, absl::Span<const std::string> names) const;
  // From the root down to this node. Empty if it lies in the trash or is gone.
  absl::StatusOr<std::vector<Node>> Ancestry(const Guid& id) const;

  // Changes to one node: changes.cc. Each returns the node as it now is.
  // `bytes` are those of a new current content that lies in a cell.

  // Makes the root and the trash if they are missing.
  absl::Status MakeTops() const;
  // A node with a new id, not yet stored.
  Node NewNode(NodeType type, std::string owner, uint32_t mode) const;
  absl::StatusOr<Node> Create(const Node& folder, std::string name, Node node,
                              absl::string_view bytes) const;
  // Create in two steps, between which a folder can be filled unseen. After a
  // conflict from Link the node is still staged.
  absl::StatusOr<Node> Stage(const Guid& folder, std::string name, Node node,
                             absl::string_view bytes) const;
  absl::Status Link(const Node& folder, Node& staged) const;
  // Tells upkeep that its creator is still at work. GivenUp if too late.
  absl::Status KeepStaged(Node& staged) const;

  absl::StatusOr<Node> Change(const Node& before, Node after,
                              absl::string_view bytes = {}) const;
  // `file` with a new current content, and the old one among its versions.
  Node WithContent(Node file, Content content, absl::Time modified) const;

  // Changes to several nodes: moves.cc.

  // The name must be free.
  absl::StatusOr<Node> Move(const Node& node, const Node& folder,
                            std::string name, Origin origin) const;
  // `source` ends, and all its contents become the newest of `target`. It must
  // be FitToMerge.
  enum class Ends : uint8_t {
    kAtTarget,
    kAtSource,
    kAtSourceUnchanged,  // The target's own content stays the current one.
  };
  // Whether its cells are few enough to be carried over in one write.
  static bool FitToMerge(const Node& source);
  absl::StatusOr<Node> Merge(const Node& source, const Node& target,
                             Ends ends) const;
  // Finishes what is pending on the node if that is committed, and otherwise
  // undoes it. Leaves a purge alone.
  absl::Status Settle(const Node& node) const;
  // Removes an entry that does not count, after settling a move to there.
  absl::Status ClearName(const Guid& folder, absl::string_view key) const;

  // Removing for good: purge.cc.

  // The node, and everything below it. Goes on with a purge that was begun.
  absl::Status Purge(const Node& node) const;
  // For a node that may lack its entry: purges it if so. Returns whether it
  // did.
  absl::StatusOr<bool> PurgeIfUnlinked(const Node& node) const;
  // Removes the blob unless a node refers to it, or may yet.
  absl::Status ReclaimBlob(const Guid& blob) const;
  absl::StatusOr<int64_t> SweepBlobs() const;
  // The node that a blob's holder names.
  static std::optional<Guid> HolderId(absl::string_view holder);

 private:
  absl::StatusOr<std::optional<Node>> Resolve(const Guid& folder,
                                              absl::string_view key,
                                              std::optional<Entry> entry) const;
  absl::StatusOr<std::vector<Node>> FollowHints(
      const Guid& start, absl::Span<const std::string> keys,
      std::optional<Row>& last_row) const;
  void Remember(const Guid& folder, const std::string& key,
                const Guid& child) const;

  // A condition that does not hold is a conflict.
  absl::Status Apply(RowMutation mutation) const;
  // Change, whatever is pending.
  absl::StatusOr<Node> Swap(const Node& before, Node after,
                            absl::string_view bytes = {}) const;
  // Stops every change that rests on this revision, or finds it stopped.
  absl::Status Fence(const Node& node) const;
  // OK if nothing is pending; otherwise settles that and returns a conflict.
  absl::Status RequireSettled(const Node& node) const;
  static std::string Holder(const Node& node);

  // Drops the oldest beyond Retention::max_versions.
  void LimitVersions(Node& file) const;
  void KeepAsVersion(const Node& replaced, Node& file) const;

  Node Merged(const Node& source, const Node& target, Ends ends) const;
  absl::StatusOr<Node> CommitMerge(const Node& source, const Node& target,
                                   Node merged) const;
  absl::Status SettleNow(const Node& node) const;
  absl::Status SettleMerging(const Node& source) const;
  absl::StatusOr<std::optional<Node>> FindObstacle(const Node& node,
                                                   const Guid& folder) const;
  absl::Status UndoMove(const Node& node) const;
  absl::StatusOr<Node> FinishMove(const Node& node) const;
  absl::StatusOr<Node> FinishMerge(const Node& target) const;
  absl::Status RemoveSource(const Node& source, const Node& target) const;
  absl::StatusOr<Node> ClearPending(const Node& node) const;
  RowMutation EntryChange(const Place& place, const Entry& from,
                          const std::optional<Entry>& to) const;

  absl::StatusOr<std::optional<std::string>> PurgePage(
      const Guid& folder, const std::string& from,
      std::vector<Guid>& folders) const;
  absl::StatusOr<std::optional<Guid>> PurgeChild(
      const Guid& folder, const std::string& key,
      std::optional<Node> child) const;
  absl::StatusOr<Node> MarkPurging(const Node& node) const;
  absl::Status DeleteRow(RowMutation condition, const Node& node) const;
  // After a commit: reclaims the blobs that `before` had and `after` has not.
  // Returns the size of such cells, which went with the commit.
  int64_t Release(const Node& before, const Node& after) const;
  absl::StatusOr<bool> HolderRefersTo(const Guid& blob,
                                      absl::string_view holder) const;
  void CountFreed(int64_t bytes) const;

  const Table table_;
  const apps::data::Blobs blobs_;
  const StoreOptions options_;
  mutable std::atomic<int> max_versions_ = 0;  // As last loaded.

  // Which node a name in a folder led to. Each use is checked against the node.
  mutable absl::Mutex mu_;
  mutable absl::flat_hash_map<std::pair<Guid, std::string>, Guid> hints_
      ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::fsstore::internal
