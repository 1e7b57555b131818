#include "db/regionserver/region_map.h"

#include <algorithm>

namespace stoa {

HostedRegions RegionMap::OfTable(absl::string_view table) const {
  HostedRegions found;
  {
    const MutexLock lock(mu_);
    for (const auto& [id, region] : regions_) {
      if (table.empty() ? id != kMetaRegion : region->table() == table) {
        found.push_back(region);
      }
    }
  }
  std::ranges::sort(found, {},
                    [](const auto& region) { return region->identity().id; });
  return found;
}

void RegionMap::Add(std::shared_ptr<HostedRegion> region) {
  const RegionId id = region->identity().id;
  const MutexLock lock(mu_);
  regions_[id] = std::move(region);
}

void RegionMap::Remove(const HostedRegion& region) {
  const MutexLock lock(mu_);
  regions_.erase(region.identity().id);
}

}  // namespace stoa
