#pragma once

#include <cstdint>

#include "loadgen/workload/random.h"

namespace stoa::loadgen {

// A rank in [0, 10^10), with a probability proportional to 1 / (rank + 1)^0.99.
int64_t ZipfianRank(Random& random);

// YCSB's "zipfian" choice among `items`: a rank, hashed onto the items, so that
// the popular ones are not neighbours.
int64_t ScrambledZipfian(Random& random, int64_t items);

}  // namespace stoa::loadgen
