#include "db/master/balancer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace stoa {
namespace {

using testing::ElementsAre;

struct Layout {
  std::vector<bool> draining;
  std::vector<RegionWeight> regions;

  std::vector<size_t> Plan(Balancing balancing = Balancing::kFull) const {
    return PlanHomes(draining, regions, balancing);
  }

  // Returns how many regions moved.
  int Follow(Balancing balancing = Balancing::kFull) {
    const std::vector<size_t> homes = Plan(balancing);
    int moved = 0;
    for (size_t i = 0; i < regions.size(); ++i) {
      if (regions[i].server == homes[i]) continue;
      regions[i].server = homes[i];
      regions[i].locality = 0;
      ++moved;
    }
    return moved;
  }

  // The most regions on a server that is not draining, less the fewest.
  int Gap(std::optional<size_t> table = std::nullopt) const {
    std::vector<int> counts;
    for (size_t server = 0; server < draining.size(); ++server) {
      if (draining[server]) continue;
      counts.push_back(static_cast<int>(
          std::ranges::count_if(regions, [&](const RegionWeight& region) {
            return region.server == server &&
                   region.table == table.value_or(region.table);
          })));
    }
    return std::ranges::max(counts) - std::ranges::min(counts);
  }

  double PeakLoad() const {
    std::vector<double> loads(draining.size());
    for (const RegionWeight& region : regions) {
      loads[region.server] += region.load;
    }
    return std::ranges::max(loads);
  }
};

constexpr size_t kTables = 5;
constexpr uint32_t kSeeds = 500;

// Lopsided, with a few hot regions. The first server is not draining.
Layout RandomLayout(uint32_t seed) {
  std::mt19937 random(seed);
  Layout layout{{false}};
  for (auto more = random() % 8; more > 0; --more) {
    layout.draining.push_back(random() % 5 == 0);
  }
  const size_t servers = layout.draining.size();
  for (auto more = random() % 60; more > 0; --more) {
    layout.regions.push_back(
        {.table = random() % kTables,
         .server = std::min(random() % servers, random() % servers),
         .load = static_cast<double>(random() % (more % 7 == 0 ? 5000 : 50)),
         .locality = static_cast<double>(random() % 5) / 4});
  }
  return layout;
}

TEST(BalancerTest, EvensOutEachTableAndTheServers) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Layout layout = RandomLayout(seed);
    layout.Follow();
    ASSERT_LE(layout.Gap(), 1);
    for (size_t table = 0; table < kTables; ++table) {
      ASSERT_LE(layout.Gap(table), 1);
    }
    for (const RegionWeight& region : layout.regions) {
      ASSERT_FALSE(layout.draining[region.server]);
    }
  }
}

TEST(BalancerTest, APlanIsItsOwnPlan) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    for (const Balancing kind : {Balancing::kFull, Balancing::kDrainOnly}) {
      Layout layout = RandomLayout(seed);
      layout.Follow(kind);
      ASSERT_EQ(layout.Follow(kind), 0) << "seed " << seed;
    }
  }
}

TEST(BalancerTest, DrainingAloneMovesJustTheRegionsOfDrainingServers) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    const Layout layout = RandomLayout(seed);
    const std::vector<size_t> homes = layout.Plan(Balancing::kDrainOnly);
    for (size_t i = 0; i < homes.size(); ++i) {
      const size_t before = layout.regions[i].server;
      ASSERT_FALSE(layout.draining[homes[i]]);
      ASSERT_EQ(homes[i] != before, layout.draining[before]);
    }
  }
}

TEST(BalancerTest, MovesNothingIfEveryServerIsDraining) {
  const Layout layout{{true, true}, {{}, {}, {}}};
  EXPECT_THAT(layout.Plan(), ElementsAre(0, 0, 0));
}

TEST(BalancerTest, ANewServerGetsItsShareAndNothingElseMoves) {
  Layout layout{std::vector(4, false)};
  for (size_t i = 0; i < 24; ++i) {
    layout.regions.push_back({.table = i / 12, .server = i % 3});
  }
  EXPECT_EQ(layout.Follow(), 6);
  EXPECT_EQ(layout.Gap(), 0);
}

TEST(BalancerTest, MovesTheLeastLocalRegions) {
  const Layout one_table{{false, false},
                         {{.locality = 1},
                          {.locality = 0.2},
                          {.locality = 0.9},
                          {.locality = 0.5}}};
  EXPECT_THAT(one_table.Plan(), ElementsAre(0, 1, 0, 1));
  const Layout two_tables{
      {false, false},
      {{.table = 0, .locality = 1}, {.table = 1, .locality = 0.5}}};
  EXPECT_THAT(two_tables.Plan(), ElementsAre(0, 1));
}

Layout TwoServersWithLoads(double first, double second) {
  return {{false, false},
          {{.load = first},
           {.load = first},
           {.server = 1, .load = second},
           {.server = 1, .load = second}}};
}

TEST(BalancerTest, TradesAHotRegionForAColdOne) {
  Layout layout = TwoServersWithLoads(1000, 10);
  EXPECT_EQ(layout.Follow(), 2);
  EXPECT_EQ(layout.PeakLoad(), 1010);
}

TEST(BalancerTest, LightOrNearlyEvenLoadMovesNothing) {
  EXPECT_EQ(TwoServersWithLoads(40, 0).Follow(), 0);
  EXPECT_EQ(TwoServersWithLoads(1200, 1000).Follow(), 0);
}

TEST(BalancerTest, DoesNotPassOneHotRegionAround) {
  Layout layout = TwoServersWithLoads(10, 5);
  layout.regions[0].load = 5000;
  EXPECT_EQ(layout.Follow(), 0);
}

TEST(BalancerTest, TradesNeverRaiseThePeakLoad) {
  int relieved = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Layout layout = RandomLayout(seed);
    layout.Follow();
    std::mt19937 random(seed);
    for (RegionWeight& region : layout.regions) {
      region.load = random() % 4 == 0 ? 2000 : 10;
    }
    const double before = layout.PeakLoad();
    layout.Follow();
    ASSERT_LE(layout.PeakLoad(), before) << "seed " << seed;
    if (layout.PeakLoad() < before) ++relieved;
  }
  EXPECT_GT(relieved, 100);
}

}  // namespace
}  // namespace stoa
