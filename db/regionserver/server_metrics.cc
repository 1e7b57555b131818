#include "db/regionserver/server_metrics.h"

#include <algorithm>
#include <utility>

namespace stoa {

ServerMetrics::ServerMetrics(const ServerState& state) : state_(state) {
  const auto show = [this](const char* name, const char* help, auto read) {
    gauges_.emplace_back(name, help,
                         [read] { return static_cast<double>(read()); });
  };
  show("stoa_regions", "Regions that this server serves, without meta", [this] {
    return std::ranges::count_if(state_.regions.OfTable(""),
                                 &HostedRegion::serving);
  });
  show("stoa_region_requests_total", "Requests to those regions, roughly",
       [this] { return CountRequests(); });
  show("stoa_memstore_bytes", "Memory that MemStores hold",
       [this] { return state_.data_lane.budget.used_bytes(); });
  show("stoa_memstore_limit_bytes", "Memory that MemStores may hold",
       [this] { return state_.data_lane.budget.limit_bytes(); });
  show("stoa_block_cache_bytes", "Memory that the block cache holds",
       [this] { return state_.cache.used_bytes(); });
}

int64_t ServerMetrics::CountRequests() {
  std::map<Tenure, int64_t> before = std::exchange(requests_seen_, {});
  for (const auto& region : state_.regions.OfTable("")) {
    const int64_t seen = before[region->tenure()];
    const int64_t now = std::max(region->requests(), seen);
    requests_seen_[region->tenure()] = now;
    requests_ += now - seen;
  }
  return requests_;
}

}  // namespace stoa
