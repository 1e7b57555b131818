#include "db/master/balancer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace stoa {
namespace {

// Load counts above this rate, and this multiple of the mean. A trade must take
// this share off the busiest server. So noise in the rates moves nothing.
constexpr double kLeastLoad = 100;
constexpr double kBusyFactor = 1.3;
constexpr double kLeastRelief = 0.1;
// How many of a table's busiest and idlest regions are tried in a trade.
constexpr size_t kTradeCandidates = 8;

class Layout {
 public:
  Layout(const std::vector<bool>& draining,
         const std::vector<RegionWeight>& regions)
      : regions_(regions), servers_(draining.size()) {
    for (size_t server = 0; server < draining.size(); ++server) {
      if (!draining[server]) takers_.push_back(server);
    }
    for (size_t region = 0; region < regions.size(); ++region) {
      homes_.push_back(regions[region].server);
      tables_.insert(regions[region].table);
      Add(region, regions[region].server);
    }
  }

  const std::vector<size_t>& homes() const { return homes_; }
  bool has_takers() const { return !takers_.empty(); }

  void Drain() {
    for (size_t region = 0; region < homes_.size(); ++region) {
      if (std::ranges::binary_search(takers_, homes_[region])) continue;
      Move(region, Extremes(regions_[region].table).min);
    }
  }

  void EvenOutTables() {
    for (const size_t table : tables_) {
      while (true) {
        const auto [fewest, most] = Extremes(table);
        if (Count(most, table) <= Count(fewest, table) + 1) break;
        Move(Cheapest(most, table), fewest);
      }
    }
  }

  void EvenOutServers() {
    while (true) {
      const auto [fewest, most] = std::ranges::minmax(
          takers_, {}, [&](size_t server) { return servers_[server].regions; });
      if (servers_[most].regions <= servers_[fewest].regions + 1) return;
      std::optional<size_t> best;
      for (const auto& [table, held] : servers_[most].of_table) {
        if (held.size() <= Count(fewest, table)) continue;
        const size_t region = held.begin()->second;
        if (!best || Cost(region) < Cost(*best)) best = region;
      }
      if (!best) return;
      Move(*best, fewest);
    }
  }

  // Returns false once there is no trade worth making.
  bool RelieveTheBusiest() {
    const auto [idlest, busiest] = std::ranges::minmax(
        takers_, {}, [&](size_t server) { return servers_[server].load; });
    double total = 0;
    for (const size_t server : takers_) total += servers_[server].load;
    const double load = servers_[busiest].load;
    if (load < kLeastLoad ||
        load < kBusyFactor * total / static_cast<double>(takers_.size())) {
      return false;
    }
    const std::optional<Trade> trade = BestTrade(busiest, idlest);
    if (!trade || trade->peak > (1 - kLeastRelief) * load) return false;
    Move(trade->give, idlest);
    if (trade->take) Move(*trade->take, busiest);
    return true;
  }

 private:
  // Regions with what it costs to move them, cheapest first.
  using Held = std::set<std::pair<double, size_t>>;

  struct Server {
    std::map<size_t, Held> of_table;
    size_t regions = 0;
    double load = 0;
  };

  struct Trade {
    size_t give = 0;
    std::optional<size_t> take;
    double peak = 0;  // The higher of the two servers' loads afterwards.
  };

  // A region that the plan moves already can go anywhere for free.
  double Cost(size_t region) const {
    return homes_[region] == regions_[region].server ? regions_[region].locality
                                                     : -1;
  }

  size_t Count(size_t server, size_t table) {
    return servers_[server].of_table[table].size();
  }
  size_t Cheapest(size_t server, size_t table) {
    return servers_[server].of_table[table].begin()->second;
  }
  std::ranges::minmax_result<size_t> Extremes(size_t table) {
    return std::ranges::minmax(takers_, {}, [&](size_t server) {
      return std::pair(Count(server, table), servers_[server].regions);
    });
  }

  void Add(size_t region, size_t to) {
    Server& server = servers_[to];
    server.of_table[regions_[region].table].emplace(Cost(region), region);
    ++server.regions;
    server.load += regions_[region].load;
  }

  void Move(size_t region, size_t to) {
    Server& from = servers_[homes_[region]];
    from.of_table[regions_[region].table].erase({Cost(region), region});
    --from.regions;
    from.load -= regions_[region].load;
    homes_[region] = to;
    Add(region, to);
  }

  // The busiest few of a table's regions on a server, or with -1 the idlest.
  std::vector<size_t> Candidates(size_t server, size_t table, double sign) {
    std::vector<size_t> found;
    for (const auto& [cost, region] : servers_[server].of_table[table]) {
      found.push_back(region);
    }
    std::ranges::sort(found, {}, [&](size_t region) {
      return std::pair(-sign * regions_[region].load, region);
    });
    found.resize(std::min(found.size(), kTradeCandidates));
    return found;
  }

  // Keeps the counts even: one region for another of its table, or for none if
  // the busy server has one more.
  std::optional<Trade> BestTrade(size_t busy, size_t idle) {
    std::optional<Trade> best;
    const auto consider = [&](size_t give, std::optional<size_t> take) {
      const double shift =
          regions_[give].load - (take ? regions_[*take].load : 0);
      const double peak =
          std::max(servers_[busy].load - shift, servers_[idle].load + shift);
      if (!best || peak < best->peak) best = {give, take, peak};
    };
    const bool has_more = servers_[busy].regions > servers_[idle].regions;
    for (const size_t table : tables_) {
      const std::vector<size_t> takes = Candidates(idle, table, -1);
      for (const size_t give : Candidates(busy, table, 1)) {
        if (has_more && Count(busy, table) > Count(idle, table)) {
          consider(give, std::nullopt);
        }
        for (const size_t take : takes) consider(give, take);
      }
    }
    return best;
  }

  const std::vector<RegionWeight>& regions_;
  std::vector<size_t> homes_;
  std::vector<Server> servers_;
  std::vector<size_t> takers_;
  std::set<size_t> tables_;
};

}  // namespace

std::vector<size_t> PlanHomes(const std::vector<bool>& draining,
                              const std::vector<RegionWeight>& regions,
                              Balancing balancing) {
  Layout layout(draining, regions);
  if (!layout.has_takers()) return layout.homes();
  layout.Drain();
  if (balancing == Balancing::kFull) {
    layout.EvenOutTables();
    layout.EvenOutServers();
    while (layout.RelieveTheBusiest()) {
    }
  }
  return layout.homes();
}

}  // namespace stoa
