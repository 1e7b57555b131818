#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "apps/values.h"
#include "loadgen/compare/peers.h"
#include "loadgen/compare/results.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

struct Terms {
  // The rows of kCells. The other datasets keep their proportion to it.
  int64_t records = kCells.records;
  int rounds = 3;
  double seconds = 4;  // Of each round.
  apps::ByteSize memory = {int64_t{6} << 30};
  // Both sides make theirs inside it. Not /tmp, which is often held in memory,
  // where a sync costs nothing.
  std::string folder = "/var/tmp";
  uint64_t seed = 1;
};

// Prints a line such as "measuring get" on standard error.
void Announce(absl::string_view step, absl::string_view subject);

// Starts both sides and runs each of the peer's contests. Says what it is doing
// on standard error.
absl::StatusOr<std::vector<Result>> Compare(const Peer& peer,
                                            const Terms& terms);

}  // namespace stoa::loadgen
