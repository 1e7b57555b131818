// The Retention lies in the trash's row. A missing column means the default.

#include "fsstore/store/rows.h"
#include "fsstore/store/tree.h"
#include "stoa/status.h"

namespace stoa::fsstore::internal {
namespace {

using Setting = apps::data::Column<int64_t>;

constexpr Setting kTrashMillis("meta", "keep_trash");
constexpr Setting kVersionMillis("meta", "keep_versions");
constexpr Setting kMaxVersions("meta", "max_versions");

}  // namespace

absl::StatusOr<Retention> Tree::LoadRetention() const {
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      table_.Get(rows::Key(TrashId()),
                 {.columns = {kTrashMillis, kVersionMillis, kMaxVersions}}));
  Retention retention;
  if (row) {
    STOA_ASSIGN_OR_RETURN(const auto trash, kTrashMillis.Find(*row));
    STOA_ASSIGN_OR_RETURN(const auto versions, kVersionMillis.Find(*row));
    STOA_ASSIGN_OR_RETURN(const auto count, kMaxVersions.Find(*row));
    if (trash) retention.keep_trash = absl::Milliseconds(*trash);
    if (versions) retention.keep_versions = absl::Milliseconds(*versions);
    if (count) retention.max_versions = static_cast<int>(*count);
  }
  max_versions_ = retention.max_versions;
  return retention;
}

absl::Status Tree::StoreRetention() const {
  const auto& trash = options_.keep_trash;
  const auto& versions = options_.keep_versions;
  const auto& count = options_.max_versions;
  if (trash || versions || count) {
    RowMutation row(rows::Key(TrashId()));
    if (trash) row.Add(kTrashMillis.Set(absl::ToInt64Milliseconds(*trash)));
    if (versions) {
      row.Add(kVersionMillis.Set(absl::ToInt64Milliseconds(*versions)));
    }
    if (count) row.Add(kMaxVersions.Set(int64_t{*count}));
    STOA_RETURN_IF_ERROR(table_.Apply(std::move(row)));
  }
  return LoadRetention().status();
}

void Tree::LimitVersions(Node& file) const {
  if (std::ssize(file.versions) <= max_versions_) return;
  // Another program may have raised it. If in doubt, this is left to upkeep.
  const absl::StatusOr<Retention> retention = LoadRetention();
  if (retention.ok() && std::ssize(file.versions) > retention->max_versions) {
    file.versions.resize(retention->max_versions);
  }
}

}  // namespace stoa::fsstore::internal
