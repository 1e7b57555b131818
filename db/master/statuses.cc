#include "db/master/statuses.h"

#include <algorithm>
#include <map>
#include <set>

#include "db/engine/manifest.h"
#include "stoa/status.h"

namespace stoa {
namespace {

StoreStatus StatusOfStore(const Manifest& manifest, const std::string& family,
                          uint64_t family_since) {
  StoreStatus store{family};
  std::set<FileName> mob_files;
  for (const StoreFileEntry& file : manifest.files) {
    if (file.family != family || file.family_since != family_since) continue;
    ++store.files;
    store.file_bytes += file.bytes;
    for (const MobUse& use : file.mob) {
      if (!mob_files.insert(use.name).second) continue;
      ++store.mob_files;
      store.mob_file_bytes += use.file_bytes;
    }
  }
  return store;
}

}  // namespace

absl::StatusOr<TableStatus> StatusOfTable(const Survey& survey) {
  const TableEntry& entry = survey.tables[0];
  const RegionSchema& schema = entry.table.schema;
  TableStatus status{schema.table, entry.table.enabled};
  for (const RegionRecord& record : entry.regions) {
    STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                          Manifest::Decode(record.manifest));
    RegionStatus& region = status.regions.emplace_back(RegionStatus{
        record.id, record.place.range, record.place.owner.address});
    for (const ServerId& server : record.secondaries) {
      region.secondaries.push_back(server.address);
    }
    region.problem = survey.Problem(entry, record);
    if (const RegionReport* const report = survey.Serving(record)) {
      region.locality = report->locality();
      region.requests = report->requests;
    }
    for (size_t i = 0; i < schema.table.families.size(); ++i) {
      region.stores.push_back(StatusOfStore(
          manifest, schema.table.families[i].name, schema.family_since[i]));
    }
  }
  return status;
}

std::vector<ServerStatus> StatusOfServers(const Survey& survey) {
  std::map<std::string, int64_t> regions;
  for (const TableEntry& entry : survey.tables) {
    for (const RegionRecord& region : entry.regions) {
      ++regions[region.place.owner.name];
    }
  }
  std::vector<ServerStatus> servers;
  servers.reserve(survey.servers.size());
  for (const Survey::Server& server : survey.servers) {
    servers.push_back({server.live.id.address, server.live.draining,
                       server.has_meta, regions[server.live.id.name],
                       std::string(server.answered.message())});
  }
  std::ranges::sort(servers, {}, &ServerStatus::address);
  return servers;
}

}  // namespace stoa
