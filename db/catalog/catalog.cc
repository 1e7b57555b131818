#include "db/catalog/catalog.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "db/catalog/meta_root.h"
#include "db/catalog/meta_rows.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using meta::kFamily;

TableRecord MetaTable() {
  return {{.table = {.name = std::string(kMetaTable),
                     .families = {{.name = kFamily, .block_bytes = 16 << 10}},
                     .flush_bytes = 8 << 20,
                     .max_value_bytes = limits::kValueBytes},
           .family_since = {1}}};
}

RowMutation SetPlace(absl::string_view table, const RegionRecord& region,
                     RecordVersion version) {
  return RowMutation(meta::RegionRow(table, region.id))
      .Set(kFamily, meta::kPlaceColumn, region.place.Encode())
      .Set(kFamily, meta::kVersionColumn, version.Encode());
}

// The regions of `table` that `other`, which may be null, lacks.
std::vector<const RegionRecord*> OnlyIn(const TableEntry* table,
                                        const TableEntry* other) {
  std::vector<const RegionRecord*> only;
  if (table == nullptr) return only;
  absl::flat_hash_set<RegionId> shared;
  if (other != nullptr) {
    for (const RegionRecord& region : other->regions) shared.insert(region.id);
  }
  for (const RegionRecord& region : table->regions) {
    if (!shared.contains(region.id)) only.push_back(&region);
  }
  return only;
}

}  // namespace

absl::StatusOr<std::vector<TableEntry>> Catalog::Read(
    absl::string_view table) const {
  if (table != kMetaTable) return meta::ReadTables(meta_server_, table);
  STOA_ASSIGN_OR_RETURN(RegionRecord root, ReadMetaRoot(fs_));
  return std::vector<TableEntry>{{MetaTable(), {std::move(root)}}};
}

absl::StatusOr<TableEntry> Catalog::Find(absl::string_view name) const {
  return meta::ReadNamedTable(meta_server_, name);
}

absl::StatusOr<std::vector<std::string>> Catalog::ListTables() const {
  STOA_ASSIGN_OR_RETURN(
      const std::vector<TableEntry> tables,
      meta::ReadTables(meta_server_, "", {{kFamily, meta::kTableColumn}}));
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableEntry& table : tables) names.push_back(table.name());
  return names;
}

absl::StatusOr<std::vector<std::string>> Catalog::ListNamespaces() const {
  std::vector<std::string> names;
  const std::string prefix = meta::NamespaceRow("");
  STOA_RETURN_IF_ERROR(meta::Scan(meta_server_, prefix, {}, [&](Cell cell) {
    names.emplace_back(cell.row().substr(prefix.size()));
    return absl::OkStatus();
  }));
  return names;
}

// Even a write that changes nothing is answered only after those before it.
absl::Status Catalog::Settle() const {
  return Write({{RowMutation(meta::kIdsRow).IfAbsent(kFamily, "")}}).status();
}

absl::Status Catalog::Commit(absl::string_view table,
                             const RegionRecord& record) const {
  if (table == kMetaTable) return PublishMetaRoot(fs_, record);
  return Write({{SetPlace(table, record, record.version)
                     .Set(kFamily, meta::kManifestColumn, record.manifest)
                     .If(record.version.Encode(), CompareOp::kGreater, kFamily,
                         meta::kVersionColumn)}})
      .status();
}

absl::Status Catalog::AddNamespace(absl::string_view name) const {
  const std::string format = "\1";
  return Write({{RowMutation(meta::NamespaceRow(name))
                     .IfAbsent(kFamily, meta::kNamespaceColumn)
                     .Set(kFamily, meta::kNamespaceColumn, format)}})
      .status();
}

absl::Status Catalog::RemoveNamespace(absl::string_view name) const {
  return Write({{RowMutation(meta::NamespaceRow(name)).DeleteRow()}}).status();
}

absl::StatusOr<RegionId> Catalog::NewRegionIds(size_t count) const {
  STOA_ASSIGN_OR_RETURN(const Row row,
                        Write({{RowMutation(meta::kIdsRow)
                                    .Increment(kFamily, meta::kLastIdColumn,
                                               static_cast<int64_t>(count))}}));
  return kMetaRegion + row.Int64(kFamily, meta::kLastIdColumn).value_or(0) -
         count + 1;
}

absl::Status Catalog::ReplaceTable(const TableEntry* before,
                                   const TableEntry* after) const {
  const std::string& name = (before != nullptr ? before : after)->name();
  RowMutation table(meta::TableRow(name));
  table.IfEquals(kFamily, meta::kTableColumn,
                 before != nullptr ? before->stored_table : "");
  if (after == nullptr) {
    table.DeleteRow();
  } else {
    table.Set(kFamily, meta::kTableColumn, after->table.Encode());
  }

  WriteRequest request{{std::move(table)}};
  // A truncation changes the regions, and may leave the table's row as it was.
  for (const RegionRecord* region : OnlyIn(before, after)) {
    request.rows.push_back(RowMutation(meta::RegionRow(name, region->id))
                               .IfPresent(kFamily, meta::kVersionColumn)
                               .DeleteRow());
  }
  for (const RegionRecord* region : OnlyIn(after, before)) {
    request.rows.push_back(SetPlace(name, *region, region->version));
  }
  return Write(std::move(request)).status();
}

absl::Status Catalog::Assign(absl::string_view table,
                             absl::Span<const RegionRecord> regions) const {
  if (table == kMetaTable) {
    RegionRecord root = regions[0];
    root.version = {root.version.epoch + 1};
    return PublishMetaRoot(fs_, root);
  }
  WriteRequest request;
  for (const RegionRecord& region : regions) {
    request.rows.push_back(
        SetPlace(table, region, {region.version.epoch + 1})
            .IfEquals(kFamily, meta::kVersionColumn, region.version.Encode()));
  }
  return Write(std::move(request)).status();
}

absl::StatusOr<Row> Catalog::Write(WriteRequest request) const {
  Reply reply = CallAndWait(meta_server_, kMetaRegion, std::move(request));
  STOA_RETURN_IF_ERROR(meta::StatusOf(reply));
  if (!reply.applied) return absl::AbortedError("meta has changed meanwhile");
  return Row(std::move(reply.cells));
}

}  // namespace stoa
