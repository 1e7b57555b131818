#include "db/master/master.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/master/statuses.h"
#include "db/master/table_changes.h"
#include "db/model/table_name.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<std::vector<RegionRecord>> NewRegions(
    const MetaEditor& editor, const std::vector<KeyRange>& ranges) {
  STOA_ASSIGN_OR_RETURN(RegionId id, editor.NewRegionIds(ranges.size()));
  std::vector<RegionRecord> regions;
  regions.reserve(ranges.size());
  for (const KeyRange& range : ranges) {
    regions.push_back({.id = id++, .place = {range}});
  }
  return regions;
}

}  // namespace

Master::Master(Cluster cluster) : cluster_(std::move(cluster)) {
  if (!cluster_.is_one_process()) StartUpkeep();
}

absl::Status Master::Start(const std::string& address) {
  mandate_.Campaign(address);
  if (!cluster_.is_one_process()) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(assigner_.Converge(kMetaTable));
  if (const absl::Status status = assigner_.Converge(""); !status.ok()) {
    Log(LogLevel::kError, "Not every region is served as it should be: %s",
        status.message());
  }
  StartUpkeep();
  upkeep_->Collect();
  return absl::OkStatus();
}

void Master::StartUpkeep() {
  upkeep_ = std::make_unique<Upkeep>(
      Upkeep::Parts{cluster_, catalog_, mandate_, assigner_, gardener_});
}

void Master::Stop() {
  mandate_.Resign();
  if (upkeep_ != nullptr) upkeep_->Stop();
}

absl::Status Master::CreateNamespace(absl::string_view name) {
  return Change([&](const MetaEditor& editor) {
    STOA_ASSIGN_OR_RETURN(const bool exists, HasNamespace(name));
    if (!exists) return editor.AddNamespace(name);
    return absl::AlreadyExistsError(
        absl::StrCat("namespace '", name, "' already exists"));
  });
}

absl::Status Master::DropNamespace(absl::string_view name) {
  if (name == kDefaultNamespace) {
    return absl::FailedPreconditionError(
        absl::StrCat("namespace '", name, "' cannot be dropped"));
  }
  return Change([&](const MetaEditor& editor) {
    STOA_RETURN_IF_ERROR(RequireNamespace(name));
    STOA_ASSIGN_OR_RETURN(const std::vector<std::string> tables, ListTables());
    for (const std::string& table : tables) {
      if (NamespaceOf(table) != name) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "namespace '", name, "' is not empty: it has table '", table, "'"));
    }
    return editor.RemoveNamespace(name);
  });
}

absl::StatusOr<std::vector<std::string>> Master::ListNamespaces() {
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> names,
                        catalog_.ListNamespaces());
  names.emplace_back(kDefaultNamespace);
  std::ranges::sort(names);
  return names;
}

absl::Status Master::CreateTable(const TableSchema& schema,
                                 std::vector<std::string> split_keys) {
  TableEntry entry;
  STOA_ASSIGN_OR_RETURN(entry.table.schema, FirstSchema(schema));
  STOA_ASSIGN_OR_RETURN(const std::vector<KeyRange> ranges,
                        RangesBetween(std::move(split_keys)));
  return ChangeTable(
      entry.name(), [&](const MetaEditor& editor, const std::string& name) {
        STOA_RETURN_IF_ERROR(RequireNamespace(NamespaceOf(name)));
        STOA_ASSIGN_OR_RETURN(const auto existing, catalog_.Read(name));
        if (!existing.empty()) {
          return absl::AlreadyExistsError(
              absl::StrCat("table '", name, "' already exists"));
        }
        STOA_ASSIGN_OR_RETURN(entry.regions, NewRegions(editor, ranges));
        return editor.ReplaceTable(nullptr, &entry);
      });
}

absl::Status Master::AlterTable(absl::string_view table,
                                const TableChange& change) {
  return EditTable(table, [&](const MetaEditor& /*unused*/, TableEntry& entry) {
    STOA_ASSIGN_OR_RETURN(entry.table.schema,
                          AlteredSchema(entry.table.schema, change));
    return absl::OkStatus();
  });
}

absl::Status Master::DisableTable(absl::string_view table) {
  return SetEnabled(table, false);
}

absl::Status Master::EnableTable(absl::string_view table) {
  return SetEnabled(table, true);
}

absl::Status Master::TruncateTable(absl::string_view table) {
  STOA_RETURN_IF_ERROR(
      EditTable(table, [](const MetaEditor& editor, TableEntry& entry) {
        std::vector<KeyRange> ranges;
        ranges.reserve(entry.regions.size());
        for (const RegionRecord& region : entry.regions) {
          ranges.push_back(region.place.range);
        }
        STOA_ASSIGN_OR_RETURN(entry.regions, NewRegions(editor, ranges));
        entry.table.enabled = true;
        return absl::OkStatus();
      }));
  upkeep_->Collect();
  return absl::OkStatus();
}

absl::Status Master::DropTable(absl::string_view table) {
  STOA_RETURN_IF_ERROR(ChangeTable(
      table, [this](const MetaEditor& editor, const std::string& name) {
        STOA_ASSIGN_OR_RETURN(const TableEntry entry, catalog_.Find(name));
        return editor.ReplaceTable(&entry, nullptr);
      }));
  upkeep_->Collect();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Master::ListTables() {
  return catalog_.ListTables();
}

absl::StatusOr<TableStatus> Master::DescribeTable(absl::string_view table) {
  STOA_ASSIGN_OR_RETURN(const TableEntry entry, catalog_.Find(table));
  return StatusOfTable(Survey::Of(cluster_, {entry}, entry.name()));
}

absl::Status Master::Change(Edit edit) {
  return mandate_.Persist([&] { return mandate_.Use(edit); });
}

absl::Status Master::ChangeTable(
    absl::string_view table,
    absl::FunctionRef<absl::Status(const MetaEditor&, const std::string&)>
        edit) {
  STOA_ASSIGN_OR_RETURN(const std::string name, CanonicalTableName(table));
  absl::Status status =
      Change([&](const MetaEditor& editor) { return edit(editor, name); });
  if (absl::IsDeadlineExceeded(status)) assigner_.doubt(name) = true;
  STOA_RETURN_IF_ERROR(status);
  return WithContext(mandate_.Persist([&] { return assigner_.Converge(name); }),
                     "the change is made, but not yet in force");
}

absl::Status Master::EditTable(
    absl::string_view table,
    absl::FunctionRef<absl::Status(const MetaEditor&, TableEntry&)> edit) {
  return ChangeTable(
      table, [&](const MetaEditor& editor, const std::string& name) {
        STOA_ASSIGN_OR_RETURN(const TableEntry before, catalog_.Find(name));
        TableEntry after = before;
        STOA_RETURN_IF_ERROR(edit(editor, after));
        return editor.ReplaceTable(&before, &after);
      });
}

absl::Status Master::SetEnabled(absl::string_view table, bool enabled) {
  return EditTable(table,
                   [enabled](const MetaEditor& /*unused*/, TableEntry& entry) {
                     entry.table.enabled = enabled;
                     return absl::OkStatus();
                   });
}

absl::StatusOr<bool> Master::HasNamespace(absl::string_view name) {
  STOA_RETURN_IF_ERROR(ValidateNamespace(name));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListNamespaces());
  return std::ranges::count(names, name) > 0;
}

absl::Status Master::RequireNamespace(absl::string_view name) {
  STOA_ASSIGN_OR_RETURN(const bool exists, HasNamespace(name));
  if (exists) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrCat("there is no namespace '", name, "'"));
}

}  // namespace stoa
