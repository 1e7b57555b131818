#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/regionserver/hosted_region.h"

namespace stoa {

using HostedRegions = std::vector<std::shared_ptr<HostedRegion>>;

// The regions of one server. Thread-safe.
class RegionMap {
 public:
  // Null if there is none.
  std::shared_ptr<HostedRegion> Find(RegionId id) const
      ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    const auto it = regions_.find(id);
    return it == regions_.end() ? nullptr : it->second;
  }

  // In the order of their ids. An empty name stands for every table but meta.
  HostedRegions OfTable(absl::string_view table) const ABSL_LOCKS_EXCLUDED(mu_);

  void Add(std::shared_ptr<HostedRegion> region) ABSL_LOCKS_EXCLUDED(mu_);
  void Remove(const HostedRegion& region) ABSL_LOCKS_EXCLUDED(mu_);

 private:
  mutable Mutex mu_;
  absl::flat_hash_map<RegionId, std::shared_ptr<HostedRegion>> regions_
      ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
