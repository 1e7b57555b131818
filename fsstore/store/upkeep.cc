// What keeps a store from growing for ever. Times only pick what to look at:
// each removal is made safe by a conditional write.

#include <array>

#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Node;
using internal::Tree;
using enum internal::Pending::Step;
namespace rows = internal::rows;

// A compaction rewrites what is left, so it waits until this much is dead.
constexpr double kShareWorthCompacting = 0.1;

class Sweeper {
 public:
  Sweeper(const FileStore::Impl& store, const UpkeepOptions& options)
      : admin_(store.database.admin()),
        tree_(store.tree),
        options_(options),
        now_(tree_.options().now()) {}

  absl::StatusOr<UpkeepReport> Run() {
    STOA_ASSIGN_OR_RETURN(retention_, tree_.LoadRetention());
    for (const absl::StatusOr<Row>& row :
         tree_.table().Scan({.columns = rows::NodeCells().columns})) {
      STOA_RETURN_IF_ERROR(row.status());
      if (options_.should_stop()) return absl::CancelledError("interrupted");
      const absl::StatusOr<std::optional<Node>> node = rows::DecodeNode(*row);
      absl::Status tended = node.ok() ? Tend(**node) : node.status();
      // The scan's rows are from before what this sweep has changed.
      if (internal::IsConflict(tended)) tended = TendAfresh((*node)->id);
      // What is in use can wait for the next time, and damage is for Check.
      if (!internal::IsConflict(tended) && !absl::IsDataLoss(tended)) {
        STOA_RETURN_IF_ERROR(tended);
      }
    }
    STOA_ASSIGN_OR_RETURN(report_.reclaimed_uploads, tree_.SweepBlobs());
    STOA_RETURN_IF_ERROR(Compact());
    return report_;
  }

 private:
  absl::Status TendAfresh(const internal::Guid& id) {
    STOA_ASSIGN_OR_RETURN(std::optional<Node> node, tree_.Load(id));
    return node ? Tend(*std::move(node)) : absl::OkStatus();
  }

  absl::Status Tend(Node node) {
    if (node.Is(kPurging)) {
      ++report_.settled_changes;
      return tree_.Purge(node);
    }
    if (node.pending) {
      ++report_.settled_changes;
      STOA_RETURN_IF_ERROR(tree_.Settle(node));
      STOA_ASSIGN_OR_RETURN(std::optional<Node> now, tree_.Load(node.id));
      if (!now) return absl::OkStatus();
      node = *std::move(now);
    }
    const StoreOptions& store = tree_.options();
    if (node.unlinked && *node.unlinked + store.abandon_after <= now_) {
      STOA_ASSIGN_OR_RETURN(const bool purged, tree_.PurgeIfUnlinked(node));
      ++report_.settled_changes;
      if (purged) return absl::OkStatus();
    }
    if (options_.expire && node.place.folder == internal::TrashId() &&
        node.origin && node.origin->time + retention_.keep_trash <= now_) {
      STOA_RETURN_IF_ERROR(tree_.Purge(node));
      ++report_.expired_trash_items;
      return absl::OkStatus();
    }
    return node.is_folder() ? ClearStaleClaims(node) : ExpireVersions(node);
  }

  absl::Status ExpireVersions(const Node& file) {
    if (!options_.expire || file.versions.empty()) return absl::OkStatus();
    Node after = file;
    std::erase_if(after.versions, [&](const auto& old) {
      return old.replaced + retention_.keep_versions <= now_;
    });
    if (std::ssize(after.versions) > retention_.max_versions) {
      after.versions.resize(retention_.max_versions);
    }
    const size_t expired = file.versions.size() - after.versions.size();
    if (expired == 0) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(tree_.Change(file, std::move(after)).status());
    report_.expired_versions += static_cast<int64_t>(expired);
    return absl::OkStatus();
  }

  absl::Status ClearStaleClaims(const Node& folder) const {
    return tree_.ForEachEntryPage(folder.id, [&](const auto& entries) {
      for (const auto& [key, entry] : entries) {
        if (!entry.tentative) continue;
        STOA_RETURN_IF_ERROR(tree_.ClearName(folder.id, key));
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<int64_t> StoredBytes() const {
    int64_t bytes = 0;
    for (const char* table : kTables) {
      STOA_ASSIGN_OR_RETURN(const TableStatus status,
                            admin_.DescribeTable(table));
      for (const RegionStatus& region : status.regions) {
        for (const StoreStatus& family : region.stores) {
          bytes += family.file_bytes + family.mob_file_bytes;
        }
      }
    }
    return bytes;
  }

  absl::Status Compact() {
    const std::string key = rows::Key(internal::TrashId());
    STOA_ASSIGN_OR_RETURN(
        const std::optional<Row> row,
        tree_.table().Get(key, {.columns = {rows::kFreedBytes}}));
    STOA_ASSIGN_OR_RETURN(const int64_t freed,
                          rows::kFreedBytes.GetOr(row.value_or(Row()), 0));
    if (!options_.always_compact) {
      if (freed <= 0) return absl::OkStatus();
      STOA_ASSIGN_OR_RETURN(const int64_t stored, StoredBytes());
      if (freed < kShareWorthCompacting * stored) return absl::OkStatus();
    }
    for (const char* table : kTables) {
      if (options_.should_stop()) return absl::CancelledError("interrupted");
      STOA_RETURN_IF_ERROR(
          WithContext(admin_.Compact(table, Compaction::kMajor),
                      "cannot give the freed space back"));
    }
    report_.compacted = true;
    STOA_ASSIGN_OR_RETURN(const WriteResult counted,
                          tree_.table().Mutate(RowMutation(key).Add(
                              rows::kFreedBytes.Increment(-freed))));
    // Another server has compacted at the same time, and subtracted the same.
    if (rows::kFreedBytes.GetOr(counted.values, 0).value_or(0) >= 0) {
      return absl::OkStatus();
    }
    return tree_.table().Apply(
        RowMutation(key).Add(rows::kFreedBytes.Increment(freed)));
  }

  static constexpr std::array kTables = {rows::kTable, rows::kBlobTable};

  Admin& admin_;
  const Tree& tree_;
  const UpkeepOptions& options_;
  const absl::Time now_;
  Retention retention_;
  UpkeepReport report_;
};

}  // namespace

absl::StatusOr<UpkeepReport> FileStore::Upkeep(
    const UpkeepOptions& options) const {
  return Sweeper(*impl_, options).Run();
}

}  // namespace stoa::fsstore
