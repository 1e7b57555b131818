#include "db/master/spread.h"

#include <algorithm>
#include <utility>

namespace stoa {

Spread::Spread(const std::vector<LiveServer>& live,
               const std::vector<TableEntry>& tables) {
  const bool all_draining = std::ranges::all_of(live, &LiveServer::draining);
  absl::flat_hash_map<std::string, size_t> places;
  for (const LiveServer& server : live) {
    if (server.draining && !all_draining) continue;
    places[server.id.name] = servers_.size();
    servers_.push_back({server.id});
  }
  for (const TableEntry& entry : tables) {
    for (const RegionRecord& region : entry.regions) {
      const auto place = places.find(region.place.owner.name);
      if (place == places.end()) continue;
      ++servers_[place->second].regions;
      ++servers_[place->second].of_table[entry.name()];
    }
  }
}

std::optional<ServerId> Spread::Take(
    const std::string& table,
    absl::FunctionRef<bool(const ServerId&)> allowed) {
  const auto counts = [&](Server& server) {
    return std::pair(server.of_table[table], server.regions);
  };
  Server* best = nullptr;
  for (Server& server : servers_) {
    if ((best == nullptr || counts(server) < counts(*best)) &&
        allowed(server.id)) {
      best = &server;
    }
  }
  if (best == nullptr) return std::nullopt;
  ++best->regions;
  ++best->of_table[table];
  return best->id;
}

}  // namespace stoa
