#include "db/master/assigner.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "db/catalog/log_folders.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kRegionsPerCommit = 256;

// The records that need another owner, or none, as they should be.
absl::StatusOr<std::vector<RegionRecord>> Plan(
    FileSystem& fs, TableEntry entry, const std::vector<ServerId>& live) {
  std::vector<RegionRecord> changed;
  std::set<std::string> fenced;
  for (RegionRecord& region : entry.regions) {
    Placement& place = region.place;
    if (place.has_owner() ? std::ranges::count(live, place.owner) > 0
                          : !entry.table.enabled) {
      continue;
    }
    // An owner that has not cleared the log before its own has never served.
    if (place.has_owner() && !place.log) {
      if (fenced.insert(place.owner.name).second) {
        STOA_RETURN_IF_ERROR(FenceLogs(fs, place.owner.name));
      }
      place.log = {place.owner.name, region.version.epoch};
    }
    place.owner =
        entry.table.enabled ? live[region.id % live.size()] : ServerId();
    changed.push_back(std::move(region));
  }
  return changed;
}

// Returns whether anything changed.
absl::StatusOr<bool> Assign(const Cluster& cluster, const Catalog& catalog,
                            absl::string_view table,
                            const std::vector<ServerId>& live) {
  STOA_ASSIGN_OR_RETURN(std::vector<TableEntry> entries, catalog.Read(table));
  bool any = false;
  for (TableEntry& entry : entries) {
    const std::string name = entry.name();
    STOA_ASSIGN_OR_RETURN(const std::vector<RegionRecord> changed,
                          Plan(cluster.fs, std::move(entry), live));
    for (size_t i = 0; i < changed.size(); i += kRegionsPerCommit) {
      STOA_RETURN_IF_ERROR(catalog.Assign(
          name, absl::MakeSpan(changed).subspan(i, kRegionsPerCommit)));
      any = true;
    }
  }
  return any;
}

}  // namespace

absl::Status Converge(const Cluster& cluster, const Catalog& catalog,
                      absl::string_view table) {
  std::vector<ServerId> live;
  for (const LiveServer& server : cluster.coordinator.LiveServers()) {
    live.push_back(server.id);
  }
  if (live.empty()) return absl::UnavailableError("no region server is alive");
  STOA_RETURN_IF_ERROR(Assign(cluster, catalog, table, live).status());
  while (true) {
    absl::Status status;
    for (const ServerId& server : live) {
      status.Update(cluster.host(server).Reconcile(table));
    }
    // A server may have finished closing a region that is wanted again.
    STOA_ASSIGN_OR_RETURN(const bool changed,
                          Assign(cluster, catalog, table, live));
    if (!changed) return status;
  }
}

}  // namespace stoa
