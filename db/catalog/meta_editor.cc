#include "db/catalog/meta_editor.h"

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "db/catalog/meta_rows.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using meta::kFamily;

// The value of a cell that says all by being there: its format.
constexpr const char* kPresent = "\1";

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

absl::StatusOr<MetaEditor> MetaEditor::Claim(const Catalog& catalog) {
  const absl::StatusOr<Row> row =
      meta::Write(catalog.meta_server(),
                  {{RowMutation(meta::kMasterRow)
                        .Increment(kFamily, meta::kEpochColumn, 1)}});
  // Whether or not it lands, nothing that the caller cares for has changed.
  if (absl::IsDeadlineExceeded(row.status())) {
    return absl::UnavailableError(absl::StrCat(
        "meta takes no changes; of a trial write, ", row.status().message()));
  }
  STOA_RETURN_IF_ERROR(row.status());
  return MetaEditor(
      catalog.meta_server(),
      std::string(row->Value(kFamily, meta::kEpochColumn).value_or("")));
}

absl::Status MetaEditor::AddNamespace(absl::string_view name) const {
  return Write({{RowMutation(meta::NamespaceRow(name))
                     .Set(kFamily, meta::kNamespaceColumn, kPresent)}})
      .status();
}

absl::Status MetaEditor::RemoveNamespace(absl::string_view name) const {
  return Write({{RowMutation(meta::NamespaceRow(name)).DeleteRow()}}).status();
}

absl::Status MetaEditor::SetBalancing(bool on) const {
  RowMutation settings(meta::kSettingsRow);
  if (on) {
    settings.DeleteColumn(kFamily, meta::kNoBalancingColumn);
  } else {
    settings.Set(kFamily, meta::kNoBalancingColumn, kPresent);
  }
  return Write({{std::move(settings)}}).status();
}

absl::StatusOr<RegionId> MetaEditor::NewRegionIds(size_t count) const {
  STOA_ASSIGN_OR_RETURN(const Row row,
                        Write({{RowMutation(meta::kIdsRow)
                                    .Increment(kFamily, meta::kLastIdColumn,
                                               static_cast<int64_t>(count))}}));
  return kMetaRegion + row.Int64(kFamily, meta::kLastIdColumn).value_or(0) -
         count + 1;
}

absl::Status MetaEditor::ReplaceTable(const TableEntry* before,
                                      const TableEntry* after) const {
  const std::string& name = (before != nullptr ? before : after)->name();
  RowMutation table(meta::TableRow(name));
  if (after == nullptr) {
    table.DeleteRow();
  } else {
    table.Set(kFamily, meta::kTableColumn, after->table.Encode());
  }

  WriteRequest request{{std::move(table)}};
  for (const RegionRecord* region : OnlyIn(before, after)) {
    request.rows.push_back(
        RowMutation(meta::RegionRow(name, region->id)).DeleteRow());
  }
  for (const RegionRecord* region : OnlyIn(after, before)) {
    request.rows.push_back(
        meta::SetPlace(name, *region, region->version)
            .Set(kFamily, meta::kManifestColumn, region->manifest));
  }
  return Write(std::move(request)).status();
}

absl::Status MetaEditor::Assign(absl::string_view table,
                                absl::Span<const RegionRecord> regions) const {
  WriteRequest request;
  for (const RegionRecord& region : regions) {
    request.rows.push_back(
        meta::SetPlace(table, region, {region.version.epoch + 1})
            .IfEquals(kFamily, meta::kVersionColumn, region.version.Encode()));
  }
  return Write(std::move(request)).status();
}

absl::Status MetaEditor::ReplaceSecondaries(const TableEntry& before,
                                            const TableEntry& after) const {
  constexpr size_t kRegionsPerWrite = 1024;
  WriteRequest request;
  for (size_t i = 0; i < after.regions.size(); ++i) {
    const RegionRecord& region = after.regions[i];
    if (region.secondaries == before.regions[i].secondaries) continue;
    request.rows.push_back(RowMutation(meta::RegionRow(after.name(), region.id))
                               .Set(kFamily, meta::kSecondariesColumn,
                                    EncodeSecondaries(region.secondaries)));
    if (request.rows.size() == kRegionsPerWrite) {
      STOA_RETURN_IF_ERROR(Write(std::exchange(request, {})).status());
    }
  }
  return request.rows.empty() ? absl::OkStatus()
                              : Write(std::move(request)).status();
}

absl::StatusOr<Row> MetaEditor::Write(WriteRequest request) const {
  request.rows.push_back(RowMutation(meta::kMasterRow)
                             .IfEquals(kFamily, meta::kEpochColumn, epoch_));
  return meta::Write(meta_server_, std::move(request));
}

}  // namespace stoa
