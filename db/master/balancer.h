#pragma once

#include <cstddef>
#include <vector>

// Decides where regions should be. A pure function.
namespace stoa {

// Servers and tables are numbered from 0.
struct RegionWeight {
  size_t table = 0;
  size_t server = 0;
  double load = 0;      // Requests a second.
  double locality = 1;  // What a move would lose.
};

enum class Balancing : bool { kDrainOnly, kFull };

// The server for each region. In this order, and each without undoing those
// before it: draining servers get none, unless all are; no server has two
// regions of a table more than another; nor two more in all; and a server that
// is much busier than the rest trades regions with the idlest. Where there is a
// choice, the least local region moves. The result is its own plan.
std::vector<size_t> PlanHomes(const std::vector<bool>& draining,
                              const std::vector<RegionWeight>& regions,
                              Balancing balancing);

}  // namespace stoa
