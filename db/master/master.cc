#include "db/master/master.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/catalog/meta_rows.h"
#include "db/master/assigner.h"
#include "db/master/file_collector.h"
#include "db/master/table_changes.h"
#include "db/master/table_status.h"
#include "db/model/table_name.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// For files that nobody reports, such as those of a flush that outlived its
// table.
constexpr int kRoundsBetweenCollections = 60;

}  // namespace

Master::Master(Cluster cluster)
    : cluster_(std::move(cluster)),
      catalog_(cluster_.fs, cluster_.meta_server),
      upkeep_("master", cluster_.tuning.maintenance_period,
              [this] { RunUpkeep(); }) {}

absl::Status Master::Start() {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(Converge(cluster_, catalog_, kMetaTable));
  Repair();
  Collect();
  return absl::OkStatus();
}

void Master::CollectSoon() {
  collection_due_ = true;
  upkeep_.Wake();
}

absl::Status Master::CreateNamespace(absl::string_view name) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(catalog_.Settle());
  STOA_ASSIGN_OR_RETURN(const bool exists, HasNamespace(name));
  if (exists) {
    return absl::AlreadyExistsError(
        absl::StrCat("namespace '", name, "' already exists"));
  }
  return catalog_.AddNamespace(name);
}

absl::Status Master::DropNamespace(absl::string_view name) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(catalog_.Settle());
  if (name == kDefaultNamespace) {
    return absl::FailedPreconditionError(
        absl::StrCat("namespace '", name, "' cannot be dropped"));
  }
  STOA_RETURN_IF_ERROR(RequireNamespace(name));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> tables, ListTables());
  for (const std::string& table : tables) {
    if (NamespaceOf(table) != name) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "namespace '", name, "' is not empty: it has table '", table, "'"));
  }
  return catalog_.RemoveNamespace(name);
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
  STOA_ASSIGN_OR_RETURN(std::vector<KeyRange> ranges,
                        RangesBetween(std::move(split_keys)));
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(catalog_.Settle());
  STOA_RETURN_IF_ERROR(RequireNamespace(NamespaceOf(entry.name())));
  STOA_ASSIGN_OR_RETURN(const auto existing, catalog_.Read(entry.name()));
  if (!existing.empty()) {
    return absl::AlreadyExistsError(
        absl::StrCat("table '", entry.name(), "' already exists"));
  }
  STOA_ASSIGN_OR_RETURN(entry.regions, NewRegions(std::move(ranges)));
  return ReplaceTable(nullptr, &entry);
}

absl::Status Master::AlterTable(absl::string_view table,
                                const TableChange& change) {
  return ChangeTable(table, [&](TableEntry& entry) {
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
  return ChangeTable(table, [this](TableEntry& entry) {
    std::vector<KeyRange> ranges;
    ranges.reserve(entry.regions.size());
    for (const RegionRecord& region : entry.regions)
      ranges.push_back(region.place.range);
    STOA_ASSIGN_OR_RETURN(entry.regions, NewRegions(std::move(ranges)));
    entry.table.enabled = true;
    return absl::OkStatus();
  });
}

absl::Status Master::DropTable(absl::string_view table) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(catalog_.Settle());
  STOA_ASSIGN_OR_RETURN(const TableEntry entry, catalog_.Find(table));
  return ReplaceTable(&entry, nullptr);
}

absl::StatusOr<std::vector<std::string>> Master::ListTables() {
  return catalog_.ListTables();
}

absl::StatusOr<TableStatus> Master::DescribeTable(absl::string_view table) {
  STOA_ASSIGN_OR_RETURN(const TableEntry entry, catalog_.Find(table));
  return StatusOfTable(entry);
}

absl::Status Master::Flush(absl::string_view table) {
  return OnEachServer(table, [](RegionHost& host, absl::string_view name) {
    return host.Flush(name);
  });
}

absl::Status Master::Compact(absl::string_view table, Compaction kind) {
  absl::Status status =
      OnEachServer(table, [kind](RegionHost& host, absl::string_view name) {
        return host.Compact(name, kind);
      });
  Collect();
  return status;
}

absl::Status Master::ChangeTable(
    absl::string_view table,
    absl::FunctionRef<absl::Status(TableEntry&)> edit) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(catalog_.Settle());
  STOA_ASSIGN_OR_RETURN(const TableEntry before, catalog_.Find(table));
  TableEntry after = before;
  STOA_RETURN_IF_ERROR(edit(after));
  return ReplaceTable(&before, &after);
}

absl::Status Master::SetEnabled(absl::string_view table, bool enabled) {
  return ChangeTable(table, [enabled](TableEntry& entry) {
    entry.table.enabled = enabled;
    return absl::OkStatus();
  });
}

absl::Status Master::ReplaceTable(const TableEntry* before,
                                  const TableEntry* after) {
  const std::string& name = (before != nullptr ? before : after)->name();
  absl::Status status = catalog_.ReplaceTable(before, after);
  if (status.ok()) {
    status = WithContext(Converge(cluster_, catalog_, name),
                         "the change is made, but not yet in force");
  }
  repair_due_ |= !status.ok();
  if (status.ok() && before != nullptr) Collect();
  return status;
}

absl::StatusOr<std::vector<RegionRecord>> Master::NewRegions(
    std::vector<KeyRange> ranges) {
  STOA_ASSIGN_OR_RETURN(RegionId id, catalog_.NewRegionIds(ranges.size()));
  std::vector<RegionRecord> regions;
  regions.reserve(ranges.size());
  for (KeyRange& range : ranges)
    regions.push_back({.id = id++, .place = {std::move(range)}});
  return regions;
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

absl::Status Master::OnEachServer(
    absl::string_view table,
    absl::FunctionRef<absl::Status(RegionHost&, absl::string_view)> work) {
  STOA_ASSIGN_OR_RETURN(const TableEntry entry, catalog_.Find(table));
  STOA_RETURN_IF_ERROR(meta::CheckEnabled(entry));
  absl::Status status;
  {
    // Regions that are waiting for a repair would otherwise be passed over.
    const MutexLock lock(mu_);
    if (repair_due_) status = Converge(cluster_, catalog_, entry.name());
  }
  for (const LiveServer& server : cluster_.coordinator.LiveServers()) {
    status.Update(work(cluster_.host(server.id), entry.name()));
  }
  return status;
}

void Master::RunUpkeep() {
  {
    const MutexLock lock(mu_);
    if (repair_due_ && repair_pause_.IsOver()) Repair();
  }
  if (collection_due_.exchange(false) ||
      ++rounds_ % kRoundsBetweenCollections == 0) {
    Collect();
  }
}

void Master::Repair() {
  absl::Status status = catalog_.Settle();
  if (status.ok()) status = Converge(cluster_, catalog_, "");
  if (!status.ok()) {
    Log(LogLevel::kError, "Not every region is served as it should be: %s",
        status.message());
  }
  collection_due_ = collection_due_ || repair_due_;
  repair_due_ = !status.ok();
  repair_pause_.Record(status.ok(), cluster_.tuning.maintenance_period);
}

void Master::Collect() {
  const absl::Status status = CollectFiles(cluster_, catalog_);
  if (status.ok()) return;
  Log(LogLevel::kInfo, "Unused files stay for now: %s", status.message());
  collection_due_ = true;
}

}  // namespace stoa
