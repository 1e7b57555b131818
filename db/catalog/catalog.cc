#include "db/catalog/catalog.h"

#include <utility>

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

absl::StatusOr<bool> Catalog::IsBalancing() const {
  bool on = true;
  STOA_RETURN_IF_ERROR(meta::Scan(meta_server_, meta::kSettingsRow,
                                  {{kFamily, meta::kNoBalancingColumn}},
                                  [&](Cell /*present*/) {
                                    on = false;
                                    return absl::OkStatus();
                                  }));
  return on;
}

absl::Status Catalog::Commit(absl::string_view table,
                             const RegionRecord& record) const {
  if (table == kMetaTable) return PublishMetaRoot(fs_, record);
  return meta::Write(meta_server_,
                     {{meta::SetPlace(table, record, record.version)
                           .Set(kFamily, meta::kManifestColumn, record.manifest)
                           .If(record.version.Encode(), CompareOp::kGreater,
                               kFamily, meta::kVersionColumn)}})
      .status();
}

}  // namespace stoa
