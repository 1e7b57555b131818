#include "db/catalog/locate.h"

#include <utility>

#include "db/catalog/meta_rows.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<std::vector<RegionLocation>> LocateRegions(
    DataService& meta_server, absl::string_view table) {
  STOA_ASSIGN_OR_RETURN(
      TableEntry entry,
      meta::ReadNamedTable(meta_server, table,
                           {{meta::kFamily, meta::kTableColumn},
                            {meta::kFamily, meta::kPlaceColumn},
                            {meta::kFamily, meta::kSecondariesColumn}}));
  STOA_RETURN_IF_ERROR(meta::CheckEnabled(entry));
  std::vector<RegionLocation> locations;
  locations.reserve(entry.regions.size());
  for (RegionRecord& region : entry.regions) {
    locations.push_back({region.id, std::move(region.place.range),
                         std::move(region.place.owner.address)});
    std::vector<std::string>& secondaries = locations.back().secondaries;
    for (ServerId& server : region.secondaries) {
      secondaries.push_back(std::move(server.address));
    }
    secondaries.resize(entry.table.schema.table.replicas - 1);
  }
  return locations;
}

}  // namespace stoa
